import { Button } from './forms.tsx';
import { notify, warn } from './notices.tsx';

export function CopyButton({ text }: { text: string }) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      notify('Copied.');
    } catch {
      warn('The browser does not let this page copy. Select the text instead.');
    }
  };
  return <Button onClick={copy}>Copy</Button>;
}
