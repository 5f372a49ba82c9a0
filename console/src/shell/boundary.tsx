import { Component, type ReactNode } from 'react';
import { Problem } from '../ui/states.tsx';

interface Props {
  place: string;
  children: ReactNode;
}

/** A view that fails to draw leaves the others within reach. */
export class Boundary extends Component<Props, { error: Error | null }> {
  override state = { error: null };

  static getDerivedStateFromError = (error: Error) => ({ error });

  override componentDidUpdate({ place }: Props) {
    if (this.state.error && place !== this.props.place) this.setState({ error: null });
  }

  override render() {
    const { error } = this.state;
    return error ? <Problem error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
