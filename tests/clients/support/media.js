/* global document, MediaRecorder, OffscreenCanvas */

/** A PNG, which the browser encodes. */
export async function picture(page, width, height) {
  const bytes = await page.evaluate(
    async (size) => {
      const canvas = new OffscreenCanvas(...size);
      canvas.getContext("2d").fillRect(0, 0, 50, 50);
      return [...new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())];
    },
    [width, height],
  );
  return Buffer.from(bytes);
}

/** A WebM video of a second or more, which the browser records. */
export async function video(page) {
  const bytes = await page.evaluate(async () => {
    const canvas = document.createElement("canvas");
    const brush = canvas.getContext("2d");
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
    const recorded = new Promise((resolve) => (recorder.ondataavailable = resolve));
    recorder.start();
    for (let frame = 0; frame < 40; frame++) {
      brush.fillRect(frame * 5, 0, 5, 100);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    recorder.stop();
    return [...new Uint8Array(await (await recorded).data.arrayBuffer())];
  });
  return Buffer.from(bytes);
}

/** A WAV file of silence, at 8,000 one-byte samples a second. */
export function silence(seconds) {
  const wave = Buffer.alloc(44 + 8000 * seconds, 128);
  wave.write("RIFF....WAVEfmt ");
  wave.write("data", 36);
  const words = { 4: wave.length - 8, 16: 16, 24: 8000, 28: 8000, 40: wave.length - 44 };
  const halves = { 20: 1, 22: 1, 32: 1, 34: 8 };
  for (const [offset, value] of Object.entries(words)) wave.writeUInt32LE(value, Number(offset));
  for (const [offset, value] of Object.entries(halves)) wave.writeUInt16LE(value, Number(offset));
  return wave;
}
