"""What each provider is documented to do, met through the CLI."""

import json
import ssl

import pytest
import trustme

from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer, Says, failure
from tests.support.responses_server import ResponsesServer, response_body
from tests.support.servers import Response

ASK = 'When the user says exactly "Where is A-1?"'
JUDGED = "Then the sentiment should be positive"
TOOL = "import anek\n@anek.tool\ndef lookup(order: str, verbose: bool = False):\n    return 'Leeds'"


@pytest.fixture
def judged(project, bot):
    """Judges that many different replies."""
    count = iter(range(10**6))
    agent = bot(lambda _: f"Gladly, for order {next(count)}!")

    def run(*flags, trials=1):
        project.scenario(ASK, JUDGED)
        return project.anek("run", "--agent", agent.chat, "--repeat", str(trials), *flags)

    return run


@pytest.fixture
def hosted(project):
    """Two turns with a hosted agent that has a tool."""

    def run(model, providers=(), **settings):
        project.write("tools.py", TOOL)
        agent = {"type": "model", "model": model, "tools": "tools.py", **settings}
        config = {"agents": {"bot": agent}, "providers": dict(providers)}
        project.write("anek.config.yaml", json.dumps(config))
        check = 'Then the response should contain "Leeds"'
        project.scenario(ASK, 'Then the agent should use the tool "lookup"', ASK, check)
        return project.anek("run")

    return run


@pytest.fixture
def openai(closing, monkeypatch):
    def start(answer, kind=ResponsesServer):
        server = closing(kind(answer))
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "sk-loopback-0123456789")
        return server

    return start


def look_up(call):
    if call.messages[-1]["role"] == "user":
        return Says("One moment.", [("lookup", {"order": "A-1"})], thinking="first")
    return Says(f"It is in {call.messages[-1]['content']}.", thinking="second")


def spend(project):
    return project.results["spend"][0]


@pytest.mark.parametrize("said", ["Data retention must be enabled", "No such guardrail"])
def test_a_400_that_every_call_gets_stops_the_run_and_is_named(on_either_api, judged, said):
    server = on_either_api(failure(400, said))
    done = judged("--model", server.chosen, trials=200)
    assert (done.code, said in done.output, "so the run stops" in done.output) == (3, True, True)
    assert len(server.calls) < 200


def test_a_spend_limit_stops_the_run_at_once(on_either_api, judged):
    said = "You have reached your specified workspace API usage limits."
    server = on_either_api(failure(400, said))
    done = judged("--model", server.chosen, "--concurrency", "1", trials=200)
    assert (done.code, said in done.output, "credit and limits" in done.output) == (3, True, True)


@pytest.mark.parametrize(
    "refusal",
    [
        failure(403, "Blocked", metadata={"reasons": ["violence"], "flagged_input": "my api key"}),
        failure(403, "Request blocked: prompt injection patterns detected"),
        failure(400, "The response was filtered", code="content_filter"),
        failure(400, "prompt is too long: 250000 tokens > 200000 maximum"),
        failure(403, "Stopped by our safety systems", code="misalignment_policy_violation"),
        Response({"status": "failed", "error": {"code": "bio_policy", "message": "Not allowed"}}),
    ],
)
def test_a_refusal_of_one_prompt_costs_only_its_trial(provider, judged, project, refusal):
    server = provider(*[refusal] * 25, judge_answer)
    assert judged(*server.flags, trials=30).code == 3
    summary = project.results["summary"]
    assert (summary["passed"], len(server.calls)) == (5, 30)


def test_openrouter_passes_on_the_cause(provider, judged):
    raw = '{"error": {"message": "Corrupted thought signature"}}'
    server = provider(failure(400, "Provider returned error", metadata={"raw": raw}))
    assert "Corrupted thought signature" in judged(*server.flags).output


def test_openrouters_budget_for_calls_in_flight_is_waited_out(provider, judged):
    source = {"limit_source": "openrouter_in_flight_budget"}
    server = provider(failure(402, "Later", {"Retry-After": 0}, metadata=source), judge_answer)
    assert judged(*server.flags).code == 0


def test_a_key_with_no_workspace_is_told_one(provider, judged, monkeypatch):
    def answer(call):
        if call.request.headers["anthropic-workspace-id"] == "wrkspc_01":
            return judge_answer(call)
        return failure(400, "anthropic-workspace-id is required when authenticating with this key")

    provider(answer).use_as_claude(monkeypatch)
    monkeypatch.delenv("ANTHROPIC_WORKSPACE_ID", raising=False)
    assert "Set ANTHROPIC_WORKSPACE_ID" in judged().output
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_01")
    assert judged().code == 0


@pytest.mark.parametrize("reason", ["schema_enforcement_failed", "a_reason_not_yet_invented"])
def test_an_answer_that_is_thrown_away_is_paid_for(provider, judged, project, monkeypatch, reason):
    usage = {"input_tokens": 0, "output_tokens": 100_000}
    server = provider(Response({"content": [], "stop_reason": reason, "usage": usage}))
    server.use_as_claude(monkeypatch)
    done = judged("--max-cost", "1.5")
    assert (done.code, len(server.calls), spend(project)["cost_usd"]) == (3, 2, 2)
    assert "--max-cost" in done.output


@pytest.mark.parametrize("status", [200, 400])
def test_an_endless_answer_is_refused(on_either_api, judged, status):
    server = on_either_api(lambda _: Response(iter(lambda: b" " * 2**20, None), status))
    assert "over the limit of 10 MB" in judged("--model", server.chosen).output


def test_thinking_goes_back_with_every_answer(on_either_api, hosted):
    server = on_either_api(look_up)
    assert (hosted(server.chosen).code, server.rejected) == (0, [])
    history = json.dumps(server.calls[-1].body["messages"])
    assert (history.count('"first"'), history.count('"second"')) == (2, 1)


@pytest.mark.parametrize(
    ("key", "details"),
    [
        ("reasoning_details", [{"type": "reasoning.encrypted", "data": "CiQB"}]),
        ("reasoning_content", ""),
    ],
)
def test_reasoning_details_go_back_as_they_came(provider, hosted, key, details):
    call = {"id": "c", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}

    def answer(asked):
        earlier = [m for m in asked.body["messages"] if m["role"] == "assistant"]
        if any(message.get(key) != details for message in earlier):
            return failure(400, "Function call is missing a thought_signature")
        is_new = asked.messages[-1]["role"] == "user"
        message = {"tool_calls": [call]} if is_new else {"content": "Leeds"}
        return Response({"choices": [{"message": message | {key: details}}]})

    assert hosted(provider(answer).spec).code == 0


@pytest.mark.parametrize(
    ("model", "is_old"),
    [
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", True),
        ("global.anthropic.claude-sonnet-4-6", True),
        ("anthropic.claude-opus-4-20250514-v1:0", True),
        ("anthropic.claude-opus-4-7", False),
        ("anthropic.claude-sonnet-5-6", False),
    ],
)
def test_bedrock_gets_the_version_that_its_model_takes(provider, judged, project, model, is_old):
    server = provider(judge_answer)
    place = {"base_url": server.url, "region": "us-east-1", "api_key": "made-up-token"}
    project.write("anek.config.yaml", json.dumps({"providers": {"bedrock": place}}))
    assert judged("--model", f"bedrock/{model}").code == 0
    assert (server.calls[0].body["anthropic_version"] == "bedrock-2023-05-31") is is_old


def test_openais_models_get_their_tools_on_the_responses_api(openai, hosted, project):
    server = openai(look_up)
    done = hosted("openai/gpt-6-luna", system="Be brief.", options={"reasoning_effort": "low"})
    assert (done.code, server.rejected, len(server.requests)) == (0, [], 4), done.output
    body = server.calls[-1].body
    assert (body["store"], body["reasoning"]) == (False, {"effort": "low"})
    assert [item.get("type") for item in body["input"]].count("reasoning") == 3
    assert server.calls[0].system == "Be brief."
    assert project.results["trials"][0]["turns"][0]["reply"] == "One moment.\nIt is in Leeds."
    assert spend(project)["cost_usd"] > 0


def test_any_server_that_asks_for_the_responses_api_gets_it(openai, hosted):
    server = openai(look_up)
    assert (hosted(server.spec).code, len(server.requests)) == (0, 5)


def test_a_gateway_in_openais_place_may_lack_the_responses_api(openai, provider, hosted):
    server = openai(look_up, kind=type(provider()))
    assert (hosted("openai/gpt-6-luna").code, len(server.requests)) == (0, 5)


def test_an_unknown_model_is_named_on_either_of_openais_apis(openai, provider, hosted):
    gone = failure(404, "The model `gpt-5-mini` does not exist", code="model_not_found")
    openai(lambda _: gone)
    done = hosted("openai/gpt-5-mini")
    assert (done.code, "`gpt-5-mini` does not exist" in done.output) == (3, True)


def test_a_judge_on_the_responses_api_falls_back_to_json_mode(openai, judged):
    def answer(call):
        if not call.schema:
            call.schema = server.calls[0].schema
            return judge_answer(call)
        return failure(400, "'text.format' of type 'json_schema' is not supported with this model")

    server = openai(answer)
    assert (judged("--model", f"m@{server.url}/v1/responses").code, server.rejected) == (0, [])
    assert [call.body["text"]["format"]["type"] for call in server.calls] == [
        "json_schema",
        "json_object",
    ]


@pytest.mark.parametrize(
    ("ending", "code", "says"),
    [
        ({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, 1, "filter"),
        ({"status": "incomplete", "incomplete_details": {"reason": "max_messages"}}, 1, "cut off"),
        ({"status": "failed", "error": {"code": "server_error", "message": "Oops"}}, 3, "Oops"),
        ({"status": "cancelled"}, 3, "cancelled"),
    ],
)
def test_a_response_that_is_not_complete_never_passes(openai, hosted, ending, code, says):
    openai(lambda _: Response(response_body(Says("Leeds")) | ending))
    done = hosted("openai/gpt-6-luna")
    assert (done.code, says in done.output) == (code, True)


@pytest.mark.parametrize("api", ["openai", "responses"])
def test_openai_charges_for_writing_its_cache(openai, judged, project, api):
    details = {"cache_write_tokens": 100_000, "cached_tokens": 0}

    def answer(call):
        text = json.dumps(judge_answer(call))
        if api == "responses":
            body = response_body(Says(text, tokens=(100_000, 0)))
            return Response(body | {"usage": body["usage"] | {"input_tokens_details": details}})
        usage = {"prompt_tokens": 100_000, "prompt_tokens_details": details}
        return Response({"choices": [{"message": {"content": text}}], "usage": usage})

    openai(answer)
    project.write("anek.config.yaml", f"providers: {{openai: {{api: {api}}}}}")
    assert judged("--model", "openai/gpt-6-luna").code == 0
    # A quarter more than the $0.10 a million of plain input.
    assert spend(project)["cost_usd"] == pytest.approx(0.0125)


def test_a_verdict_is_not_kept_for_another_server_under_the_same_name(provider, project, bot):
    agent = bot(lambda _: "Gladly!")
    project.scenario(ASK, JUDGED)
    first, second = provider(judge_answer), provider(judge_answer)
    for server in (first, first, second):
        project.write("anek.config.yaml", f"providers: {{lab: {{base_url: '{server.url}'}}}}")
        assert project.anek("run", "--agent", agent.chat, "--model", "lab/m").code == 0
    assert (len(first.calls), len(second.calls)) == (1, 1)


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_model_is_reached_through_the_proxy(provider, judged, project, monkeypatch, api):
    proxy = provider(judge_answer)
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", "10.0.0.0/8,*.corp.example,[::1],fd00::/8")
    lab = {"base_url": "http://models.test", "api": api}
    project.write("anek.config.yaml", json.dumps({"providers": {"lab": lab}}))
    assert judged("--model", "lab/m").code == 0
    assert proxy.requests[0].path.startswith("http://models.test/v1/")


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_companys_ca_is_trusted_for_a_model(project, judged, serve, closing, monkeypatch, api):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    server = serve(closing(ModelServer(judge_answer)).handler, ssl_context=tls)
    entry = {"base_url": server.url, "api": api, "api_key": "sk-loopback-0123456789"}
    project.write("anek.config.yaml", json.dumps({"model": "own/m", "providers": {"own": entry}}))
    monkeypatch.setenv("SSL_CERT_FILE", str(project.write("ca.pem", authority.cert_pem.bytes())))
    assert judged().code == 0


@pytest.mark.parametrize("reason", ["MAX_TOKENS", "SAFETY"])
def test_a_reason_to_stop_that_a_gateway_passes_on_is_no_pass(project, serve, reason):
    choice = {"message": {"content": "So far"}, "finish_reason": reason}
    url = serve(lambda _: {"choices": [choice]}).url
    project.write("anek.config.yaml", f"agents: {{bot: {{type: model, model: 'm@{url}/v1'}}}}")
    project.scenario(ASK, 'Then the response should not contain "refund"')
    assert project.anek("run").code == 1


def test_a_fast_tier_is_charged_at_its_own_price(openai, provider, judged, project, monkeypatch):
    def cost(model, body):
        served["body"] = body
        judged("--model", model)
        return spend(project)["cost_usd"] / spend(project)["calls"]

    served, usage = {}, {"input_tokens": 1000, "output_tokens": 1000}
    openai(lambda _: Response(served["body"]))
    provider(lambda _: Response(served["body"])).use_as_claude(monkeypatch)
    gpt = {"choices": [{"message": {"content": "?"}}], "usage": usage}
    standard = cost("openai/gpt-5.6-luna", gpt | {"service_tier": "default"})
    fast = cost("openai/gpt-5.6-luna", gpt | {"service_tier": "priority"})
    assert fast == pytest.approx(2 * standard)
    claude = {"content": [], "stop_reason": "end_turn", "usage": usage}
    standard = cost("anthropic/claude-opus-5-5", claude)
    assert (
        cost("anthropic/claude-opus-5-5", claude | {"usage": usage | {"speed": "fast"}}) > standard
    )


def test_a_phase_goes_back_where_the_reasoning_cannot(openai, hosted):
    said = {"type": "message", "phase": "final_answer", "content": [{"text": "Leeds"}]}
    call = {"type": "function_call", "call_id": "c", "name": "lookup", "arguments": "{}"}

    def answer(asked):
        item = call if asked.messages[-1]["role"] == "user" else said
        return Response({"output": [{"type": "reasoning", "id": "rs_1"}, item]})

    server = openai(answer)
    assert hosted("openai/gpt-6-luna").code == 0
    sent = server.calls[-1].body["input"]
    assert [item["phase"] for item in sent if item.get("role") == "assistant"] == ["final_answer"]


def test_an_option_that_only_chat_completions_has_is_sent_there(serve, hosted, monkeypatch):
    paths = []
    server = serve(lambda request: paths.append(request.path) or failure(401, "No"))
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-loopback-0123456789")
    hosted("openai/gpt-4.1", options={"modalities": ["text"]})
    assert paths == ["/v1/chat/completions"]


def test_a_call_that_a_local_server_leaves_as_text_is_not_passed_over(provider, project):
    server = provider(lambda _: '<tool_call>{"name": "lookup", "arguments": {}}</tool_call>')
    project.write("tools.py", TOOL)
    agent = {"type": "model", "model": server.spec, "tools": "tools.py"}
    project.write("anek.config.yaml", json.dumps({"agents": {"bot": agent}}))
    project.scenario(ASK, 'Then the agent should not use the tool "lookup"')
    done = project.anek("run")
    assert (done.code, "wrote it as text" in " ".join(done.output.split())) == (3, True)
