import { TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../shared/errors';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/states';

export class ErrorBoundary extends Component<{ children: ReactNode }, { failure: string | null }> {
  override state: { failure: string | null } = { failure: null };

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.failure === null) return this.props.children;
    return (
      <EmptyState
        icon={TriangleAlert}
        tone="warning"
        title="This screen could not be drawn"
        action={<Button onClick={() => this.setState({ failure: null })}>Draw it again</Button>}
      >
        The cluster is still being watched. The cause: {this.state.failure}
      </EmptyState>
    );
  }
}
