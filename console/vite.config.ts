import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: '../dist/assets/console',
    emptyOutDir: true,
    // The server's content security policy does not allow data: URLs.
    assetsInlineLimit: 0,
    // These are the first browser versions that support light-dark().
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    license: { fileName: 'licenses.txt' },
  },
  server: { proxy: { '/v1': { target: 'http://127.0.0.1:7433', changeOrigin: false } } },
});
