// Targets for what users write. Any fault in it must come out as an Error, and nothing else.
#include "app/protocols.h"
#include "base/error.h"
#include "base/file.h"
#include "checks.h"
#include "config/config.h"
#include "engine/schema.h"
#include "rules/indicators/reader.h"
#include "rules/indicators/watchlist.h"
#include "rules/rule_builder.h"
#include "rules/rule_parser.h"
#include "service/control_protocol.h"
#include "targets.h"
#include "worker/recogniser.h"
#include "worker/settings.h"

namespace hornbill::fuzz {
namespace {

struct RuleBench {
    const Config config{R"(
vars:
  address-groups: {HOME_NET: "[10.0.0.0/8]", EXTERNAL_NET: "!$HOME_NET"}
  port-groups: {HTTP_PORTS: "[80,8080]"}
protocols: {pgsql: {enabled: yes}}
)"};
    const ProtocolList protocols{all_protocols(), config["protocols"]};
};

Target make_rules_target() {
    return [bench = std::make_shared<RuleBench>()](Bytes input) {
        const WorkMeter work;
        RuleContext context{RuleSettings{bench->config.root()}, bench->protocols};
        for (const Line& line : content_lines(input)) try {
                parse_rule(Guarded{line.text}.view(), context);
            } catch (const Error&) {
                continue;
            } catch (const RuleSkipped&) {
                continue;
            }
        work.require_proportion_to(input.size());
    };
}

// It checks and reads the settings of every part, and opens nothing.
void read_config(Bytes input) {
    static const Schema schema = engine_schema(all_protocols());
    const WorkMeter work;
    try {
        const Config config{input};
        schema.check(config.root());
        const Settings settings{config.root(), all_protocols(), {}};
        Variables variables = settings.variables();
        const Recogniser recogniser{settings.protocols, {}, variables};
    } catch (const Error& error) {
        require(error.what()[0] != '\0', "a refusal without a cause");
    }
    work.require_proportion_to(input.size());
}

// Whatever is taken from a list must be found in it again.
void read_indicator_list(Bytes input) {
    const WorkMeter work;
    ioc::Watchlist watchlist;
    watchlist.begin_file("list");
    std::vector<ioc::Indicator> taken;
    const auto take = [&](const ioc::Indicator& indicator, std::size_t line) {
        require(line >= 1 && line <= input.size(), "an indicator is on no line of its file");
        watchlist.add(taken.emplace_back(indicator), line);
    };
    try {
        ioc::read_indicators(Guarded{input}.view(),
                             {take, [](Bytes text, Bytes, std::size_t) { touch(text); }});
    } catch (const Error& error) {
        require(error.what()[0] != '\0', "a refusal without a cause");
    }
    watchlist.finish();
    work.require_proportion_to(input.size());
    for (const ioc::Indicator& indicator : taken) {
        ioc::Sightings found;
        if (indicator.kind == ioc::Kind::address || indicator.kind == ioc::Kind::network) {
            watchlist.find_address(indicator.last, indicator.port, found);
        } else {
            watchlist.find(indicator.kind, indicator.key, found);
        }
        if (found.empty()) fail("an indicator is not found", indicator.text);
    }
}

void talk_to_control(Bytes input) {
    const ControlCommands commands{
        {"text", [](const CommandArguments& given, JsonWriter& out) { out.text(given.text("a")); }},
        {"flag", [](const CommandArguments& given,
                    JsonWriter& out) { out.number(given.flag("a") ? 1 : 0); }},
        {"number", [](const CommandArguments& given, JsonWriter& out) {
             out.number(given.number("a").value_or(0));
         }}};
    const WorkMeter work;
    for (const std::size_t step : {input.size(), std::size_t{7}}) {
        ControlSession session{commands};
        std::string replies;
        for (Bytes rest = input; !rest.empty() && !session.is_over(); rest = after(rest, step))
            replies += session.answer(Guarded{first(rest, step)}.view());
        try {
            while (take_message(replies)) continue;
        } catch (const Error&) {
            fail("a reply is no JSON", replies);
        }
    }
    work.require_proportion_to(input.size());
}

}  // namespace

void add_text_targets(Targets& targets) {
    targets["rules"] = make_rules_target;
    targets["config"] = [] { return read_config; };
    targets["indicators"] = [] { return read_indicator_list; };
    targets["control"] = [] { return talk_to_control; };
}

}  // namespace hornbill::fuzz
