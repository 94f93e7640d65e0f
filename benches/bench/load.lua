-- For wrk, with one thread. Sends the requests in a file in turn, and checks every answer.
local templates, stamp_start, wanted, times = {}, nil, nil, nil
local sent = 0
good, bad, complaint = 0, 0, ""

local function split(text, mark)
  local pieces, from = {}, 1
  while true do
    local first, last = text:find(mark, from, true)
    pieces[#pieces + 1] = text:sub(from, first and first - 1)
    if not first then return pieces end
    from = last + 1
  end
end

local function occurrences(text, part)
  local count, _, last = 0, text:find(part, 1, true)
  while last do
    count, _, last = count + 1, text:find(part, last + 1, true)
  end
  return count
end

function init(args)
  local path, mark = args[1], args[2]
  stamp_start, wanted, times = args[3], args[4], tonumber(args[5])
  local file = assert(io.open(path, "rb"))
  for length in file:lines() do
    templates[#templates + 1] = split(file:read(tonumber(length)), mark)
  end
end

function request()
  sent = sent + 1
  local pieces = templates[sent % #templates + 1]
  if #pieces == 1 then return pieces[1] end
  return table.concat(pieces, ("%s%012d"):format(stamp_start, sent))
end

function response(status, _, body)
  if status < 300 and occurrences(body, wanted) == times and not body:find('"errors":', 1, true) then
    good = good + 1
  else
    bad, complaint = bad + 1, status .. " " .. body:sub(1, 300)
  end
end

local worker
function setup(thread) worker = thread end

function done(summary)
  local errors = summary.errors
  local failed = worker:get("bad") + errors.connect + errors.read + errors.write + errors.timeout
  print(("TALLY %d %d %d %s"):format(worker:get("good"), failed, summary.duration, worker:get("complaint")))
end
