"""An app that is not public, behind a real nginx that says nothing of itself."""

import shutil
import subprocess

import httpx
import pytest

from tests.support.app import App
from tests.support.servers import eventually, free_port, is_listening

pytestmark = pytest.mark.heavy

ASK, SUM = "/gradio_api/run/ask", {"data": ["17*23"]}
PAGE = "https://assistant.example.invalid"
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {app}; {more} }} }}
}}
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("local")) as app:
        yield app
        app.kill()  # Quicker than unloading the models.


@pytest.mark.parametrize(
    ("more", "headers"),
    [
        ("proxy_http_version 1.0;", {}),  # which nginx 1.22 speaks unasked
        ("", {"origin": PAGE, "sec-fetch-site": "same-origin"}),
        ("proxy_http_version 1.1;", {"origin": PAGE, "sec-fetch-site": "same-origin"}),
        ("proxy_http_version 1.1;", {"origin": "http://assistant.example.invalid"}),
        ("proxy_http_version 1.1;", {"referer": f"{PAGE}/"}),
        ("proxy_http_version 1.1; proxy_set_header Host $host;", {"host": "assistant.example.invalid"}),
    ],
)
def test_nobody_behind_it_is_the_local_user(app, tmp_path, more, headers):
    if not shutil.which("nginx"):
        pytest.skip("nginx is not installed")
    port = free_port()
    (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, app=app.url, more=more))
    with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            eventually(lambda: is_listening(port))
            reply = httpx.post(f"http://127.0.0.1:{port}{ASK}", json=SUM, headers=headers, trust_env=False, timeout=120)
        finally:
            nginx.kill()
    assert (reply.status_code, "SWITCHBOARD_PUBLIC=1" in reply.text) == (403, True)


def test_the_local_user_may_come_by_a_link_on_any_site(app):
    link = {"referer": f"{PAGE}/", "sec-fetch-site": "cross-site"}
    assert httpx.get(app.url, headers=link, trust_env=False, timeout=120).is_success
    own = {"origin": app.url, "referer": f"{app.url}/", "sec_fetch_site": "same-origin"}
    assert app.ask("17*23", **own)["results"][0]["value"] == "391"
