// Scripts in rules and outputs: when they are called, their sandbox, and their failures.
#include "lua/script.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "testing/engine_rig.h"
#include "testing/samples.h"
#include "testing/support.h"

namespace hornbill::lua {
namespace {

using testing::HasSubstr;

std::string matching(std::string_view body, std::string_view needs = "{}") {
    return fmt::format("function init(rule) return {} end\nfunction match()\n{}\nend", needs, body);
}

Inspection with_script(std::string_view rules, const std::string& script, const Traffic& traffic,
                       const std::string& yaml = "") {
    return inspect(rules, traffic, {yaml, {{"s.lua", script}}});
}

constexpr std::string_view on_datagrams = "alert udp any any -> any any (lua:s.lua;)";
constexpr const char* script_output_yaml =
    "outputs.2: {lua: {enabled: yes, scripts-dir: $DIR, scripts: [s.lua]}}\n";

#ifndef HAVE_LUA

TEST(Scripts, AreRefusedWithoutLua) {
    EXPECT_THAT(with_script(on_datagrams, matching("return 1"), sample::datagram()).messages,
                HasSubstr("built without Lua"));
    EXPECT_THROW(with_script("", "", sample::datagram(), script_output_yaml), Error);
}

#else

Traffic datagrams(std::initializer_list<const char*> payloads) {
    Traffic traffic;
    for (const char* payload : payloads) traffic.udp(payload);
    return traffic;
}

TEST(Scripts, MatchOnlyByReturningOne) {
    const std::string script = matching(
        "return ({a = 1, b = 0, c = true, d = '1'})[require('suricata.packet').get():payload()]");
    const Traffic traffic = datagrams({"a", "b", "c", "d", "e"});
    EXPECT_EQ(with_script(on_datagrams, script, traffic).alerts(), "1@1");
    EXPECT_EQ(with_script("alert udp any any -> any any (lua:!s.lua;)", script, traffic).alerts(),
              "1@2 1@3 1@4 1@5");
}

TEST(Scripts, AreCalledWhenTheirRuleSays) {
    struct Case {
        std::string rule, needs, alerts;
    };
    const Traffic traffic = sample::http().then(sample::tls_handshake());
    const auto plain = [&](std::string_view rule) { return inspect(rule, traffic).alerts(); };
    for (const auto& [rule, needs, alerts] : std::vector<Case>{
             {"alert tcp any any -> any 80 (", "{payload = true}", "1@4"},
             {R"(alert http any any -> any any (http.method; content:"PUT"; )", "{}", ""},
             {R"(alert http any any -> any any (http.method; content:"POST"; )", "{}",
              plain(R"(alert http any any -> any any (http.method; content:"POST";))")},
             {"alert http1:response_line any any -> any any (", "{}",
              plain("alert http1:response_line any any -> any any (http.stat_code; bsize:3;)")},
             {"alert tcp any any -> any any (", "{ja3 = true}",
              plain("alert tls any any -> any any (ja3.hash; bsize:32;)")},
         })
        EXPECT_EQ(with_script(rule + "lua:s.lua;)", matching("return 1", needs), traffic).alerts(),
                  alerts)
            << rule;
}

TEST(Scripts, ThatCannotBeLoadedCostOnlyTheirRule) {
    const std::vector<std::pair<std::string, std::string> > cases{
        {"\nfunction init(", "s.lua:2: "},
        {"\n\nassert(false)", "s.lua:3: assertion failed"},
        {"x = 1", "s.lua: there is no function init"},
        {"function init() end", "s.lua: init must return a table"},
        {matching("", "{['http.uri'] = true}"), "init asks for 'http.uri', which is unknown"},
        {"require('io')", "s.lua:1: there is no library 'io'"},
        {"while true do end", "s.lua:1: it takes more instructions"},
        {"x = ('a'):rep(1e6)", "s.lua: it takes more memory"},
        {"\x1bLua", "binary chunk"},
        {"function init(rule) require('suricata.bytevar').map(rule, 'n') end", "has set 'n'"},
        {matching("") + "\nfunction thread_init() require('suricata.flowint').get('n') end",
         "s.lua:5: no rule has the variable 'n'"},
    };
    for (const auto& [script, reason] : cases) {
        const Inspection result =
            with_script(fmt::format("{}\nalert udp any any -> any any (dsize:1;)", on_datagrams),
                        script, datagrams({"a"}));
        EXPECT_THAT(result.messages, HasSubstr(reason));
        EXPECT_EQ(result.alerts(), "2@1") << script;
        EXPECT_EQ(result.stats["detect.rules_failed"], 1U) << script;
    }
    EXPECT_THAT(with_script(on_datagrams, matching("return 1"), datagrams({"a"}),
                            "security.lua.allow-rules: no")
                    .messages,
                HasSubstr("security.lua.allow-rules forbids"));
}

TEST(Scripts, LoadAsEditorsSaveThem) {
    const std::string script =
        "\xef\xbb\xbf#!/usr/bin/lua\r\nfunction init() return {} end\r\n"
        "function match() error('here') end\r\n";
    EXPECT_THAT(with_script(on_datagrams, script, datagrams({"a"})).messages,
                HasSubstr("s.lua:3: here"));
}

TEST(Scripts, ThatFailAreCountedByRuleAndCalledAgain) {
    struct Case {
        std::string work, reason, counter, family, cure;
    };
    const std::string unrestricted = "security.lua.allow-restricted-functions: yes";
    for (const auto& [work, reason, counter, family, cure] : std::vector<Case>{
             {"os.time()", "s.lua:3: attempt to index", "errors", "error", unrestricted},
             {"load('')", "s.lua:3: load is blocked", "blocked_function_errors", "error",
              unrestricted},
             {"for i = 1, 6e5 do end", "s.lua:3: it takes more instructions",
              "instruction_limit_errors", "limit", "security.lua.max-instructions: 700000"},
             {"local s = ('a'):rep(6e5)", "s.lua: it takes more memory", "memory_limit_errors",
              "limit", "security.lua.max-bytes: 0"},
         }) {
        const std::string script =
            matching(fmt::format("n = (n or 0) + 1 if n < 3 then {} end", work));
        const std::string rule = "alert udp any any -> any any (lua:!s.lua; sid:7;)";
        const Traffic traffic = datagrams({"a", "b", "c"});
        const Inspection result = with_script(rule, script, traffic);
        EXPECT_EQ(result.alerts(), "7@3") << work;
        EXPECT_EQ(result.stats["detect.lua.errors"], 2U) << work;
        EXPECT_EQ(result.stats.named("detect.lua." + counter), 2U) << work;
        EXPECT_EQ(result.stats.named(fmt::format("unseen.script_{}_by_sid.7", family)), 2U);
        EXPECT_THAT(result.messages, HasSubstr(reason));
        EXPECT_EQ(result.messages.find(reason), result.messages.rfind(reason));
        EXPECT_EQ(with_script(rule, script, traffic, cure).alerts(), "7@1 7@2 7@3") << work;
    }
}

TEST(Scripts, CannotOutlastTheirLimits) {
    Traffic traffic;
    for (int count = 0; count < 30; ++count) traffic.udp("a");
    const auto count_of = [&](std::string_view body, Counter counter) {
        return with_script(on_datagrams, matching(body), traffic,
                           "security.lua: {allow-restricted-functions: yes, max-instructions: 999}")
            .stats[counter];
    };
    EXPECT_EQ(count_of("while true do pcall(function() while true do end end) end",
                       "detect.lua.instruction_limit_errors"),
              30U);
    EXPECT_GE(count_of("kept = {kept, ('a'):rep(1e5)}", "detect.lua.memory_limit_errors"), 20U);
    EXPECT_EQ(count_of("local garbage = ('a'):rep(2e5)", "detect.lua.errors"), 0U);
}

TEST(Scripts, TransformABufferWithTheirArguments) {
    const auto transformed = [](std::string_view body, std::string_view wanted) {
        return with_script(fmt::format(R"(alert http any any -> any any (http.method; )"
                                       R"(luaxform:s.lua,a, b; content:"{}"; bsize:{};))",
                                       wanted, wanted.size()),
                           fmt::format("function transform(input, args) {} end", body),
                           sample::http());
    };
    for (const auto& [body, wanted] : std::vector<std::pair<std::string, std::string> >{
             {"return input:lower() .. table.concat(args), 7", "posta b"},
             {"return input, 2", "PO"},
             {"return nil", "POST"},
             {"error('no')", "POST"},
         })
        EXPECT_EQ(transformed(body, wanted).column("alert", "alert.signature_id"), "1") << body;
    EXPECT_EQ(transformed("return nil, 0", "POST").stats["transform.lua.errors"], 0U);
    for (const auto& [body, fault] : std::vector<std::pair<std::string, std::string> >{
             {"return 'x', 2", "the length 2 for a string of 1 bytes"},
             {"return 'x', -1", "the length -1"},
             {"return 'x'", "no length"},
             {"return {}, 1", "no string"},
         }) {
        const Inspection result = transformed(body, "POST");
        EXPECT_EQ(result.column("alert", "alert.signature_id"), "1") << body;
        EXPECT_EQ(result.stats["transform.lua.errors"], 1U) << body;
        EXPECT_THAT(result.messages, HasSubstr("s.lua: transform returns " + fault));
    }
    const Stats stats = transformed("while true do end", "POST").stats;
    EXPECT_EQ(stats["transform.lua.instruction_limit_errors"], 1U);
    EXPECT_EQ(stats.named("unseen.script_limit_by_sid.1"), 1U);
}

TEST(Scripts, SeeALongBodyFromItsStart) {
    const std::string piece(20000, 'x');
    const std::string rest = "\r\nHost: a\r\nContent-Length: 100000\r\n\r\n" + piece;
    const Traffic traffic = sample::over_tcp(
        80, {"PUT / HTTP/1.1" + rest, "", piece, "", piece, "", piece, "", piece,
             "HTTP/1.1 200 OK" + rest, "", piece, "", piece, "", piece, "", piece});
    const std::string rules =
        "alert http1:response_complete any any -> any any (lua:s.lua;)\n"
        R"(alert http any any -> any any (file.data; content:"absent";))";
    for (const std::string_view side : {"request", "response"}) {
        const std::string script = matching(
            fmt::format("local body, from, to = require('suricata.http').get_tx():{}_body()\n"
                        "return #body[1] == 100000 and from == 0 and to == 100000 and 1",
                        side));
        EXPECT_EQ(with_script(rules, script, traffic,
                              "app-layer.protocols.http.libhtp.default-config: "
                              "{request-body-limit: 100 KiB, response-body-limit: 100 KiB}")
                      .column("alert", "alert.signature_id"),
                  "1")
            << side;
    }
}

TEST(Scripts, MayAskForWhatTheyReadAtAnyTime) {
    const auto run = [](std::string_view hook, std::string_view body, const Traffic& traffic) {
        return with_script(fmt::format("alert {} any any -> any any (lua:s.lua;)", hook),
                           matching(body), traffic);
    };
    const Inspection body =
        run("http1:response_complete",
            "return require('suricata.http').get_tx():response_body() and 1", sample::http());
    EXPECT_EQ(body.column("alert", "alert.signature_id"), "1");
    const Inspection hassh = run("ssh:request_finished",
                                 "local ssh = require('suricata.ssh') ssh.enable_hassh()\n"
                                 "return ssh.get_tx():client_hassh() and 1",
                                 sample::ssh());
    EXPECT_NE(hassh.alerts(), "") << hassh.messages;
    EXPECT_THAT(body.messages + hassh.messages, testing::Not(HasSubstr("too late")));
    EXPECT_THAT(
        run("http1:response_complete", "require('suricata.' .. 'http')", sample::http()).messages,
        HasSubstr("s.lua: it is too late to ask for http.response_body"));
}

TEST(Scripts, GetFromPairsAnIteratorWithoutState) {
    const Inspection result = with_script(on_datagrams, matching(R"(
        local step, t = pairs({c = 3, a = 1, b = 2})
        assert(step(t) == "a" and step(t) == "a")
        assert(step(t, "b") == "c" and step(t, "a") == "b" and step(t, "c") == nil)
        assert(step({z = 1, y = 2}, "y") == "z")
        local seen = ""
        for key in step, t do seen, t[key] = seen .. key, nil end
        t.d = 4
        return seen == "abc" and step(t) == "d" and 1)"),
                                          datagrams({"a"}));
    EXPECT_EQ(result.alerts(), "1@1") << result.messages;
}

TEST(Scripts, CannotSetAnIntegerOutOfRange) {
    for (const auto& [value, errors] : std::vector<std::pair<std::string, std::uint64_t> >{
             {"-1", 1}, {"0", 0}, {"4294967295", 0}, {"4294967296", 1}}) {
        const std::string script =
            matching(fmt::format("require('suricata.flowint').get('n'):set({})", value),
                     "{flowint = {'n'}}");
        EXPECT_EQ(with_script(on_datagrams, script, datagrams({"a"})).stats["detect.lua.errors"],
                  errors)
            << value;
    }
}

TEST(Scripts, ShareVariablesWithRules) {
    const std::string script = R"(
        local flowint, flowvar = require("suricata.flowint"), require("suricata.flowvar")
        local bytevar = require("suricata.bytevar")
        function init(rule)
            flowint.register("low")
            bytevar.map(rule, "first")
            return {flowvar = {"text"}}
        end
        function thread_init()
            count, low, text = flowint.get("count"), flowint.get("low"), flowvar.get("text")
            first = bytevar.get("first")
        end
        function match()
            count:incr()
            if low:decr() == 0 then low:set(first:value()) end
            local value = (text:value() or "") .. first:value() .. "cut"
            text:set(value, #value - 3)
            return 1
        end)";
    const Inspection result = with_script(
        "alert udp any any -> any any (byte_extract:1,0,first; lua:s.lua; flowint:count,==,2;)",
        script, datagrams({"a", "b", "c"}));
    EXPECT_EQ(result.alerts(), "1@2");
    EXPECT_EQ(result.column("alert", "metadata.flowints.low"), "96");
    EXPECT_EQ(result.column("alert", "metadata.flowvars"), R"([{"text":"9798"}])");
}

TEST(Scripts, AddToSetsThatRulesRead) {
    const std::string script = matching(R"(
        local set = require("suricata.dataset").new()
        assert(select(2, set:get("other")) == "dataset not found")
        set:get("seen")
        return set:add("POSTED", 4))");
    const Inspection result = with_script(
        "alert tcp any any -> any 80 (lua:s.lua;)\n"
        "alert http any any -> any any (http.method; dataset:isset,seen,type string,save seen;)",
        script, sample::http());
    EXPECT_EQ(result.column("alert", "alert.signature_id"), "1 2");
    EXPECT_EQ(result.files.at("seen"), "UE9TVA==\n");
}

std::string logging(std::string_view needs, std::string_view line) {
    return fmt::format(R"(
        local packet, flow = require("suricata.packet"), require("suricata.flow")
        function init() return {} end
        function setup() out = io.open(require("suricata.config").log_path() .. "/out", "w") end
        function log(args) out:write({}) end
        function deinit() out:write(".") end)",
                       needs, line);
}

TEST(Scripts, LogWhatTheyAskFor) {
    struct Case {
        std::string needs, line, text;
    };
    const std::string piece =
        "args.stream.open and '(' or '', args.stream.to_client and args.stream.data:sub(1, 5) or "
        "''";
    for (const auto& [needs, line, text] : std::vector<Case>{
             {"{type = 'packet'}",
              "packet.get():dp() == 80 and #packet.get():payload() > 0 and "
              "packet.get():pcap_cnt() or ''",
              "4."},
             {"{type = 'packet', filter = 'alerts'}", "require('suricata.rule').get_rule():sid()",
              "1."},
             {"{protocol = 'http'}", "tostring(args.tx_id)", "0.0."},
             {"{protocol = 'dns'}", "'none'", "."},
             {"{type = 'file'}", "require('suricata.file').get_file():size(), ' '", "23 13 ."},
             {"{type = 'flow'}", "tostring(flow.get():has_alerts())", "true."},
             {"{streaming = 'tcp'}", piece, "((HTTP/."},
             {"{streaming = 'http'}", piece, "((Hello."},
             {"{type = 'stats'}", "args[1].name, args[1].tmname, args[1].pvalue",
              "decoder.pktsTotal0."},
         })
        EXPECT_EQ(with_script("alert tcp any any -> any any (flags:S;)", logging(needs, line),
                              sample::http(), script_output_yaml)
                      .files.at("out"),
                  text)
            << needs;
}

TEST(Scripts, OfOutputsAreRefusedOrCounted) {
    const auto run = [](const std::string& script) {
        return with_script("", script, datagrams({"a", "b"}), script_output_yaml);
    };
    for (const auto& [script, reason] : std::vector<std::pair<std::string, std::string> >{
             {logging("{}", "''"), "s.lua: init must ask for"},
             {logging("{protocol = 'gopher'}", "''"), "protocol = 'gopher', which is unknown"},
             {logging("{protocol = 'dns', type = 'file'}", "''"), "both a protocol and"},
             {"function init() return {type = 'flow'} end", "s.lua: there is no function setup"},
             {logging("{type = 'flow'}", "''") + "\nfunction setup() error('full') end",
              "s.lua:7: full"},
         })
        EXPECT_THAT(error_of([&, &each = script] { run(each); }), HasSubstr(reason));
    const Inspection result = run(logging("{type = 'packet'}", "nil"));
    EXPECT_EQ(result.stats["unseen.output_script_error"], 2U);
    EXPECT_EQ(result.files.at("out"), ".");
}

TEST(Scripts, SeeOneOrderWithAnyNumberOfWorkers) {
    Traffic traffic;
    for (std::uint16_t flow = 0; flow < 300; ++flow)
        traffic.udp("a", {.source = fmt::format("10.0.{}.1", flow % 200)}, flow + 1000U);
    const std::string rules =
        "alert udp any any -> any any (lua:count.lua; "
        "threshold:type limit, track by_dst, count 20, seconds 60;)";
    const auto run = [&](std::size_t workers) {
        return inspect(
            rules, traffic,
            {.yaml = script_output_yaml,
             .files = {{"count.lua", matching("n = (n or 0) + math.random(3) return n % 7")},
                       {"s.lua", logging("{type = 'packet', filter = 'alerts'}",
                                         "packet.get():pcap_cnt(), ' '")}},
             .workers = workers,
             .batch_size = 16});
    };
    const Inspection alone = run(0);
    EXPECT_EQ(alone.values("alert", "pcap_cnt").size(), 20U);
    EXPECT_EQ(alone.files.at("out"), alone.column("alert", "pcap_cnt") + " .");
    const Inspection several = run(3);
    EXPECT_EQ(several.alerts(), alone.alerts());
    EXPECT_EQ(several.files.at("out"), alone.files.at("out"));
}

#endif

}  // namespace
}  // namespace hornbill::lua
