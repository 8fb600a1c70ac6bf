import type { Locator, Page } from '@playwright/test';

interface ClusterFiles {
  policy?: string;
  sshConfig?: string;
  name?: string;
}

/** The first screen. Its form is also the switcher's dialog. */
export class FirstRunPage {
  readonly heading: Locator;
  readonly failure: Locator;

  constructor(private readonly page: Page) {
    this.heading = page.getByRole('heading', { name: 'Connect to your cluster' });
    this.failure = page.getByRole('alert');
  }

  field(name: string): Locator {
    return this.page.getByRole('textbox', { name, exact: true });
  }

  openInventory(file: string, files: ClusterFiles = {}): Promise<void> {
    return this.connect('Inventory file', { Inventory: file }, files);
  }

  openHosts(list: string, files: ClusterFiles = {}): Promise<void> {
    return this.connect('Type hosts', { Hosts: list }, files);
  }

  openHeadNode(head: string, files: ClusterFiles = {}): Promise<void> {
    return this.connect('Ask a head node', { 'Head node': head }, files);
  }

  attach(
    host: string,
    { remoteHome, sshConfig }: { remoteHome?: string; sshConfig?: string } = {},
  ): Promise<void> {
    return this.connect(
      'Attach to a service',
      { 'Service host': host, 'Its data folder': remoteHome },
      { sshConfig },
    );
  }

  /** "Try the demo", "Watch this machine", or a saved cluster's name. */
  async choose(title: string): Promise<void> {
    await this.page.getByRole('button').getByText(title, { exact: true }).first().click();
  }

  private async connect(
    source: string,
    fields: Record<string, string | undefined>,
    { policy, sshConfig, name }: ClusterFiles,
  ): Promise<void> {
    await this.page.getByRole('button', { name: source, exact: true }).click();
    for (const [label, text] of Object.entries({
      ...fields,
      Policy: policy,
      'SSH configuration': sshConfig,
      Name: name,
    }))
      if (text !== undefined) await this.field(label).fill(text);
    await this.page.getByRole('button', { name: 'Connect', exact: true }).click();
  }
}
