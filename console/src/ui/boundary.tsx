import { Component, type ReactNode } from 'react';

interface Props {
  /** When this changes, the children are tried again. */
  shows: unknown;
  fallback(error: Error): ReactNode;
  children: ReactNode;
}

/** A view or a row that fails to draw leaves the others within reach. */
export class Boundary extends Component<Props, { error: Error | null }> {
  override state = { error: null };

  static getDerivedStateFromError = (error: Error) => ({ error });

  override componentDidUpdate({ shows }: Props) {
    if (this.state.error && shows !== this.props.shows) this.setState({ error: null });
  }

  override render() {
    const { error } = this.state;
    return error ? this.props.fallback(error) : this.props.children;
  }
}
