import { newestId, newestIds, trashedIds, type Example } from "./example";
import { FOLDER_EXAMPLES } from "./folderExamples";

export const FIRST_EXAMPLE: Example = {
  title: "Upload a file",
  query: `# Welcome to Satchel.
#
# 1. Press "Choose files" to fill $file.
# 2. Press the play button, or Ctrl-Enter.
# 3. Watch it reach STORED at the bottom.
mutation Upload($file: Upload!) {
  uploadFile(file: $file) {
    file { id name size sha256 status }
    error { code message }
  }
}
`,
};

export const EXAMPLES: Record<string, Example[]> = {
  Upload: [
    FIRST_EXAMPLE,
    {
      title: "Upload a batch",
      query: `# $files takes every file that you chose.
# One that fails spoils no other.
mutation UploadBatch($files: [Upload!]!) {
  uploadFiles(files: $files) {
    file { id name size status }
    error { code message }
  }
}
`,
    },
    {
      title: "Instant upload",
      query: `# Makes a file from content that the drive
# already holds. No bytes are sent.
mutation InstantUpload(
  $files: [InstantUploadInput!]!
) {
  instantUpload(files: $files) {
    file { id name size status }
    error { code message }
  }
}
`,
      sample: {
        trashed: false,
        variables: ({ name, sha256, size }) => ({
          files: [{ name: `Copy of ${name}`, sha256, size }],
        }),
      },
    },
  ],
  Find: [
    {
      title: "Who am I",
      query: `# The key decides the organization and role.
query Viewer {
  viewer {
    role
    organization { id name usedBytes }
  }
}
`,
    },
    {
      title: "List files",
      query: `# For the next page, set $after to endCursor.
query ListFiles($after: String) {
  files(
    first: 20
    after: $after
    orderBy: { field: NAME }
  ) {
    totalCount
    nodes { id name size status updatedAt }
    pageInfo { hasNextPage endCursor }
  }
}
`,
      variables: { after: null },
    },
    {
      title: "Search, with pinyin",
      query: `# Every word must occur in the name.
# With pinyin on, 期末试卷.pdf is found by
# "试卷", "shijuan" and "sj".
query Search($words: String!) {
  files(
    filter: { search: $words, pinyin: true }
  ) {
    totalCount
    engine
    nodes { id name }
  }
}
`,
      variables: { words: "shijuan" },
    },
    {
      title: "One file",
      query: `# downloadUrl is signed: it needs no key.
query OneFile($id: ID!) {
  file(id: $id) {
    name
    contentType
    size
    sha256
    status
    createdAt
    downloadUrl
  }
}
`,
      sample: newestId,
    },
  ],
  "Watch live": [
    {
      title: "Upload progress",
      query: `# Run this, then choose files and press
# "Upload now". Each report replaces the last.
subscription UploadProgress {
  uploadProgress {
    name
    phase
    bytesDone
    bytesTotal
    fileId
  }
}
`,
    },
    {
      title: "File events",
      query: `# Run this, then choose files and press
# "Upload now". Set $after to a cursor to
# resume from there.
subscription FileEvents($after: String) {
  fileEvents(after: $after) {
    cursor
    kind
    file { id name status }
  }
}
`,
      variables: { after: null },
    },
    {
      title: "Status of one file",
      query: `# The file as it is now, then at each change
# of status. It ends at STORED or FAILED.
subscription UploadStatus($id: ID!) {
  uploadStatus(fileId: $id) {
    name
    status
    failure
  }
}
`,
      sample: newestId,
    },
  ],
  Download: [
    {
      title: "Export to Excel",
      query: `# An empty filter selects every file.
# The locale is "en" or "zh-CN".
mutation Export($zone: String, $locale: String) {
  exportFiles(
    selection: { filter: {} }
    timeZone: $zone
    locale: $locale
  ) {
    url
    expiresAt
    error { code message }
  }
}
`,
      variables: { zone: "Asia/Shanghai", locale: "en" },
    },
    {
      title: "Download as ZIP",
      query: `# An empty filter selects every file.
mutation Archive {
  archiveFiles(selection: { filter: {} }) {
    url
    expiresAt
    error { code message }
  }
}
`,
    },
  ],
  "Folders, versions, shares": FOLDER_EXAMPLES,
  Change: [
    {
      title: "Rename",
      query: `# The name includes the extension.
mutation Rename($id: ID!, $name: String!) {
  renameFile(id: $id, name: $name) {
    file { id name extension updatedAt }
    error { code message }
  }
}
`,
      sample: { trashed: false, variables: ({ id, name }) => ({ id, name: `Renamed ${name}` }) },
    },
    {
      title: "Move to trash",
      query: `# Works in any status, and can be undone.
mutation Trash($ids: [ID!]!) {
  deleteFiles(ids: $ids) {
    file { id name trashedAt }
    error { code message }
  }
}
`,
      sample: newestIds,
    },
    {
      title: "Restore",
      query: `# Brings files back from the trash.
mutation Restore($ids: [ID!]!) {
  restoreFiles(ids: $ids) {
    file { id name trashedAt }
    error { code message }
  }
}
`,
      sample: trashedIds,
    },
    {
      title: "Purge",
      query: `# Removes trashed files for good. No undo.
mutation Purge($ids: [ID!]!) {
  purgeFiles(ids: $ids) {
    file { id name }
    error { code message }
  }
}
`,
      sample: trashedIds,
    },
  ],
};
