"""A router on a real HTTP server on loopback."""

import socket
import threading
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI


@contextmanager
def served(router):
    app = FastAPI()
    app.include_router(router)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
    # Listening before the server starts, so that a first request waits instead of failing.
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
