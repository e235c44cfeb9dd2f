// A worker that lays out graphs, so that Graphviz is loaded only when needed, and a hard graph can be cancelled.

import { instance } from "@viz-js/viz";

const viz = instance();
const graphAttributes = { bgcolor: "transparent", fontsize: 11, nodesep: 0.3, ranksep: 0.36, pad: 0.15 };
const nodeAttributes = { fontsize: 12, height: 0.3, margin: "0.12,0.06" };
const edgeAttributes = { fontsize: 11, arrowsize: 0.6 };

self.onmessage = async ({ data }: MessageEvent<string>) => {
  try {
    postMessage({
      svg: (await viz).renderString(data, { format: "svg", graphAttributes, nodeAttributes, edgeAttributes }),
    });
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
