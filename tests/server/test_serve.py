import os
import socket
import ssl
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import trustme

from agrisearch.document import Document
from agrisearch.store import edits, query_log
from agrisearch.store.edits import Arrival
from tests.server.running import eventually, fetch, running
from tests.support import run_cli


def asked(workspace):
    with workspace.store.read() as connection:
        return dict(query_log.most_asked(connection, 1000))


def test_the_pages_are_served_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert server.get("/").headers.get_content_type() == "text/html"


def test_a_port_in_use_is_a_plain_error(server, served):
    port = server.url.rpartition(":")[2]
    done = run_cli("-w", served.folder, "serve", "--port", port, check=False)
    assert done.returncode == 1
    assert f"Port {port} is in use" in done.stderr


def test_what_reaches_the_store_is_indexed_by_the_server(server, served):
    with served.store.write() as connection:
        edits.put(connection, [Arrival(Document("tea", "茶园", "茶树修剪要在春茶以后。"), None)])
    assert eventually(lambda: server.found("茶树修剪")) == ["tea"]


def test_an_ontology_edit_changes_the_results_and_a_broken_one_does_not(server, served):
    assert server.found("麸皮球") == []
    path = served.folder / "ontology" / "my-ontology.ttl"
    edited = path.read_text(encoding="utf-8") + '\n:马铃薯 skos:altLabel "麸皮球"@zh .\n'
    path.write_text(edited, encoding="utf-8")
    assert eventually(lambda: server.found("麸皮球")) == ["potato"]
    path.write_text(edited + ":half skos:", encoding="utf-8")
    eventually(lambda: "my-ontology.ttl" in server.log())
    assert server.found("麸皮球") == ["potato"]
    path.write_text(edited, encoding="utf-8")


def test_queries_are_logged_unless_that_is_turned_off(server, served):
    served.settings.change({"search.log_queries": False})
    server.found("不要记录")
    served.settings.change({"search.log_queries": True})
    server.found("请记录")
    eventually(lambda: "请记录" in asked(served))
    assert "不要记录" not in asked(served)
    assert "127.0.0.1" not in server.log()


def test_https_a_missed_backup_a_missing_model_and_a_clean_stop(workspace):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        workspace.folder / "site.pem"
    )
    authority.configure_trust(tls := ssl.create_default_context())
    workspace.settings.change(
        {"serve.certificate": "site.pem", "backup.schedule": True, "model.names": ["gone"]}
    )
    with running(workspace.folder) as server:
        eventually(lambda: list(workspace.folder.glob("backups/*.zip")))
        eventually(lambda: "No embedding model loaded" in server.log())
        assert fetch(f"{server.url}/api/search?q=last", tls=tls).json["total"] == 0
        assert server.interrupt() == 0
        assert "Traceback" not in server.log()
    assert asked(workspace) == {"last": 1}


def test_a_bad_certificate_is_a_plain_error(workspace):
    workspace.settings.change({"serve.certificate": "stopwords.txt"})
    done = run_cli("-w", workspace.folder, "serve", "--port", 0, check=False)
    assert done.returncode == 1
    assert "serve.certificate" in done.stderr


def test_streamlit_runs_the_app_in_a_clone(workspace):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def health():
        with suppress(OSError):
            return fetch(f"http://127.0.0.1:{port}/api/health").json

    with subprocess.Popen(
        [sys.executable, "-m", "streamlit", "run", "ui_app.py", "--server.port", str(port)],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"AGRISEARCH_WORKSPACE": str(workspace.folder)},
    ) as process:
        try:
            assert eventually(health)["documents"] == 0
        finally:
            process.kill()
