"""An operator's API on loopback, which honours idempotency keys and can fail in each way."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ORDER, OTHER = "20261220-0001234", "20261221-0005678"
DESK = r"""title = "Shop"

[specialists.hours]
examples = ["when are you open", "what are your opening hours"]
reply = "We open at nine."

[specialists.refund]
examples = ["I want my money back", "refund my order", "I want a refund", "환불해 주세요"]

[specialists.refund.action]
ask.order = { question = "What is the order number?", pattern = '\d{8}-\d{7}' }
confirm = "Refund order {order}?"
url = "${SHOP_URL}/refunds"
headers = { Authorization = "Bearer ${SHOP_TOKEN}" }
reply = "Refunded: {result.id}"
"""


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: object


class RefundApi(ThreadingHTTPServer):
    """`answers` are the next calls' (status, body), or "hang" or "drop". Only a 4xx doesn't refund."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.answers, self.refunds = [], [], {}
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def keys(self):
        return [call.headers["Idempotency-Key"] for call in self.calls]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api, key = self.server, self.headers["Idempotency-Key"]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        answer = api.answers.pop(0) if api.answers else (200, None)
        if isinstance(answer, str) or not 400 <= answer[0] < 500:
            api.refunds.setdefault(key, f"R{len(api.refunds) + 1}")
        api.calls.append(Received(self.command, self.path, dict(self.headers), body))
        if answer == "hang":
            api.closing.wait()
        if isinstance(answer, str):
            return
        content = json.dumps(answer[1] or {"id": api.refunds.get(key)}).encode()
        self.send_response(answer[0])
        self.send_header("Location", f"{api.url}/elsewhere")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass
