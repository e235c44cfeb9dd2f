import { serve } from "./serve.js";

const receive = serve((message) => postMessage(message));
self.onmessage = (event) => receive(event.data);
