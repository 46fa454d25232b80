from concurrent.futures import ThreadPoolExecutor

import httpx2

from tests.desks.refunds import DESK, ORDER
from tests.servers import Server, wait_for


def test_a_refund_is_made_once_across_a_kill(api, tmp_path):
    (tmp_path / "own.toml").write_text(
        DESK.replace("/refunds", "/refunds?key=${SHOP_TOKEN}"), encoding="utf-8"
    )
    api.answers = ["hang"]
    with Server(tmp_path, desks=tmp_path, only_desks="own") as server, ThreadPoolExecutor() as threads:
        asked = server.http.post("/api/chat", json={"message": f"refund my order {ORDER}"}).json()
        session = {"session_id": asked["session_id"]}
        lost = threads.submit(server.http.post, "/api/chat", json={"message": "yes", **session})
        wait_for(lambda: api.calls)
        server.kill()
        assert isinstance(lost.exception(), httpx2.TransportError)

        server.launch().wait_until_ready()
        told = server.http.post("/api/chat", json={"message": "when are you open?", **session}).json()
        assert "may or may not have gone through" in told["answer"]
        done = server.http.post("/api/chat", json={"message": "yes", **session}).json()
    assert done["answer"] == "Refunded: R1"
    assert len(api.calls) == 2 and len(api.refunds) == 1
    assert "s3cret" in api.calls[0].path and "s3cret" not in server.log
