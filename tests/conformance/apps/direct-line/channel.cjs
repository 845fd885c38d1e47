// offline-directline, on loopback only. Its own command listens on every interface.
const { getRouter } = require("offline-directline");
const { PORT, SIDE_PORT } = process.env;
const router = getRouter(`http://127.0.0.1:${PORT}`, `http://127.0.0.1:${SIDE_PORT}/api/messages`);
require("express")().use(router).listen(PORT, "127.0.0.1");
