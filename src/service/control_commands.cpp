#include "service/control_commands.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "output/eve_fields.h"
#include "rules/requirements.h"
#include "service/state_commands.h"

namespace hornbill {
namespace {

RuleKeeper::Edition edition_of(const RuleKeeper& rules) {
    RuleKeeper::Edition edition = rules.current();
    if (!edition.ruleset) throw Error{"detection is disabled"};
    return edition;
}

// Suricata lists its detection engines, of which there is one here.
template <typename Describe>
ControlCommand about_the_engine(const RuleKeeper& rules, Describe describe) {
    return [&rules, describe](const CommandArguments&, JsonWriter& json) {
        json.open_array();
        json.open();
        json.number("id", 0);
        describe(edition_of(rules), json);
        json.close();
        json.close_array();
    };
}

void add_rule_commands(ControlCommands& commands, Service& service) {
    const RuleKeeper& rules = *service.parts().rules;
    commands["reload-rules"] = [&service](const CommandArguments&, JsonWriter& json) {
        service.reload();
        json.text("done");
    };
    commands["ruleset-reload-rules"] = commands["reload-rules"];
    commands["ruleset-reload-nonblocking"] = [](const CommandArguments&, JsonWriter& json) {
        kill(getpid(), SIGUSR2);
        json.text("done");
    };
    commands["ruleset-reload-time"] =
        about_the_engine(rules, [](const RuleKeeper::Edition& edition, JsonWriter& json) {
            TimeFormatter times;
            eve::write_time(json, "last_reload", edition.loaded_at, times);
        });
    commands["ruleset-stats"] =
        about_the_engine(rules, [](const RuleKeeper::Edition& edition, JsonWriter& json) {
            json.number("rules_loaded", edition.ruleset->loaded().loaded);
            json.number("rules_failed", edition.ruleset->loaded().failed);
            json.number("rules_skipped", edition.ruleset->loaded().skipped);
        });
    commands["ruleset-failed-rules"] = [&rules](const CommandArguments&, JsonWriter& json) {
        const RuleKeeper::Edition edition = edition_of(rules);
        json.open_array();
        for (const auto& [text, file, line, cause] : edition.ruleset->loaded().refused) {
            json.open();
            json.text("rule", text);
            json.text("filename", file);
            json.number("line", line);
            json.close();
        }
        json.close_array();
    };
}

ControlCommand saying(std::string answer) {
    return
        [text = std::move(answer)](const CommandArguments&, JsonWriter& json) { json.text(text); };
}

}  // namespace

ControlCommands common_commands(Service& service) {
    ControlCommands commands;
    add_rule_commands(commands, service);
    add_dataset_commands(commands, service);
    add_traffic_commands(commands, service);
    commands["version"] =
        saying(fmt::format("{} compatible: hornbill {}", suricata_version, PACKAGE_VERSION));
    commands["running-mode"] = saying(std::string{service.parts().running_mode});
    commands["capture-mode"] = saying(std::string{service.parts().capture_mode});
    commands["uptime"] = [start = std::chrono::steady_clock::now()](const CommandArguments&,
                                                                    JsonWriter& json) {
        json.number(
            static_cast<std::uint64_t>((std::chrono::steady_clock::now() - start) / Seconds{1}));
    };
    commands["conf-get"] = [&](const CommandArguments& arguments, JsonWriter& json) {
        const Setting setting = service.parts().config[arguments.text("variable")];
        if (!setting.has_value()) throw Error{"Unable to get value"};
        json.text(setting.shown());
    };
    commands["dump-counters"] = [&](const CommandArguments&, JsonWriter& json) {
        const StatsReport report = service.counters();
        json.open();
        write_stats(json, report, {.zero_values = true, .totals = true, .threads = true});
        json.close();
    };
    commands["reopen-log-files"] = [&](const CommandArguments&, JsonWriter& json) {
        service.reopen();
        json.text("done");
    };
    commands["shutdown"] = [&](const CommandArguments&, JsonWriter& json) {
        service.stop();
        json.text("Closing Suricata");
    };
    return commands;
}

ControlCommands interface_commands(const LiveCapture& capture, Engine& engine) {
    ControlCommands commands;
    commands["iface-list"] = [&](const CommandArguments&, JsonWriter& json) {
        json.open();
        json.number("count", capture.interfaces().size());
        json.open_array("ifaces");
        for (const Interface& interface : capture.interfaces()) json.text(interface.name);
        json.close_array();
        json.close();
    };
    commands["iface-stat"] = [&](const CommandArguments& arguments, JsonWriter& json) {
        const auto interface =
            std::ranges::find(capture.interfaces(), arguments.text("iface"), &Interface::name);
        if (interface == capture.interfaces().end()) throw Error{"Iface does not exist"};
        const Stats totals = engine.counters().totals;
        json.open();
        json.number("pkts", interface->packets);
        json.number("drop", interface->drops);
        // These two are not counted for each interface.
        if (capture.interfaces().size() == 1) {
            json.number("invalid-checksums", totals["tcp.invalid_checksum"]);
            json.number("bypassed", totals["flow_bypassed.local_pkts"]);
        }
        json.close();
    };
    return commands;
}

}  // namespace hornbill
