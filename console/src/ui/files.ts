const URL_LIFETIME_MS = 60_000;

export function saveFile(name: string, contents: Blob): void {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
}

export const base64Of = (file: File): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?(,|$)/, ''));
    reader.onerror = () => reject(new Error(`The browser could not read ${file.name}`));
    reader.readAsDataURL(file);
  });
