import { Component, type ReactNode } from 'react';

interface Props {
  /** When this value changes, the error is cleared and the children are rendered again. */
  resetKey: unknown;
  fallback(error: Error): ReactNode;
  children: ReactNode;
}

/** Catches a rendering error in one view or row, so that the rest of the page stays usable. */
export class ErrorBoundary extends Component<Props, { error: Error | null }> {
  override state = { error: null };

  static getDerivedStateFromError = (error: Error) => ({ error });

  override componentDidUpdate({ resetKey }: Props) {
    if (this.state.error && resetKey !== this.props.resetKey) this.setState({ error: null });
  }

  override render() {
    const { error } = this.state;
    return error ? this.props.fallback(error) : this.props.children;
  }
}
