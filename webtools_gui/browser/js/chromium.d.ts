// What Chromium has, and TypeScript's description of the DOM leaves out or leaves open.

declare const scheduler: {
  postTask(task: (value?: unknown) => void, options: { priority: 'user-blocking' | 'user-visible' | 'background' }): Promise<void>;
};

// isolated_world.py puts it before the other files.
declare const SECRET_NAMES: { field: string; autocomplete: string; types: string[] };

interface Window {
  navigation?: { addEventListener(type: 'navigate', listener: (event: { downloadRequest: string | null }) => void): void };
}

interface Performance {
  getEntriesByType(type: 'navigation'): PerformanceNavigationTiming[];
}

interface Document {
  createTreeWalker(root: Node, whatToShow: typeof NodeFilter.SHOW_TEXT): TreeWalker & { currentNode: Text };
}
