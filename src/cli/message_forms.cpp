#include "cli/message_forms.h"

#include <fmt/format.h>

#include "codec/json.h"

namespace hornbill {
namespace {

void append_engine_record(ByteBuffer& out, const Remark& remark, Time time,
                          std::string_view module_name, std::string_view text) {
    JsonWriter json{out};
    json.open();
    json.plain("timestamp", [&](ByteBuffer& to) { TimeFormatter{}.append_iso(to, time); });
    json.text("log_level", name_of(remark.severity));
    json.text("event_type", "engine");
    json.open("engine");
    json.text("message", text);
    json.text("module", module_name);
    if (const Citation* about = remark.about) {
        json.text("file", about->path);
        // The Suricata Language Server would take a `line` for its own, which counts from 0.
        json.number("line_number", about->line);
        // It finds a warning's rule by the `sid:` in here.
        json.text("statement", about->statement);
    }
    json.close();
    json.close_line();
}

}  // namespace

std::string as_log_lines(const Remark& remark, Time time) {
    ByteBuffer stamp;
    TimeFormatter{}.append_iso(stamp, time);
    std::string text;
    for (const std::string& line : remark.lines())
        text += fmt::format("{} {}: {}\n", stamp.view(), name_of(remark.severity), line);
    return text;
}

std::string as_json_lines(const Remark& remark, Time time) {
    const Citation* about = remark.about;
    const bool is_of_rule = about != nullptr && about->is_rule;
    ByteBuffer out;
    append_engine_record(out, remark, time, is_of_rule ? "detect-parse" : "suricata", remark.text);
    // Tools know a refusal, and its line, by these very words after the cause.
    if (is_of_rule && remark.severity == Severity::error)
        append_engine_record(out, remark, time, "detect",
                             fmt::format(R"(error parsing signature "{}" from file {} at line {})",
                                         about->statement, about->path, about->line));
    return std::string{out.view()};
}

}  // namespace hornbill
