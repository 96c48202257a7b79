#include "commands/report/page.h"

#include <fmt/core.h>

#include "base/text.h"
#include "codec/base64.h"
#include "codec/digests.h"
#include "codec/json.h"
#include "commands/report/limits.h"

namespace hornbill::report {
namespace {

constexpr std::string_view markup{
#include "commands/report/page.html.inc"
};
constexpr std::string_view style{
#include "commands/report/page.css.inc"
};
constexpr std::string_view script{
#include "commands/report/elements.js.inc"
#include "commands/report/filter.js.inc"
#include "commands/report/flows.js.inc"
#include "commands/report/timeline.js.inc"
// This one starts the others, so it comes last.
#include "commands/report/page.js.inc"
};

void write_timeline(JsonWriter& out, const Timeline& timeline) {
    out.number("earliest", static_cast<std::uint64_t>(timeline.earliest()));
    out.number("latest", static_cast<std::uint64_t>(timeline.latest()));
    out.open_array("bars");
    for (const Timeline::Bar& bar : timeline.bars())
        out.raw(fmt::format("[{},{}]", bar.start, bar.count));
    out.close_array();
}

void write_ranking(JsonWriter& out, JsonWriter::Key name, const Tally& tally) {
    out.open(name);
    out.number("size", tally.size());
    out.flag("forgot", tally.has_forgotten());
    out.number("error", tally.error());
    out.open_array("top");
    for (const Tally::Entry& entry : tally.largest(limits::ranked_names)) {
        out.open_array();
        out.text(entry.name);
        out.number(entry.amount);
        out.close_array();
    }
    out.close_array();
    out.close();
}

void write_summary(JsonWriter& out, const Summary& summary) {
    out.number("records", summary.records);
    out.number("alerts", summary.alerts);
    out.number("flowCount", summary.flows);
    out.number("bytes", summary.bytes);
    out.open("timeline");
    out.number("width", static_cast<std::uint64_t>(summary.timeline.width()));
    write_timeline(out, summary.timeline);
    out.close();
    out.open("rankings");
    write_ranking(out, "sources", summary.alert_sources);
    write_ranking(out, "destinations", summary.alert_destinations);
    write_ranking(out, "hosts", summary.host_bytes);
    write_ranking(out, "protocols", summary.protocol_flows);
    write_ranking(out, "names", summary.names);
    write_ranking(out, "types", summary.record_types);
    out.close();
}

void write_signature(JsonWriter& out, const Signature& signature, const Evidence& evidence) {
    out.open();
    out.number("gid", signature.id.gid);
    out.number("sid", signature.id.sid);
    out.text("message", signature.message);
    out.text("category", signature.category);
    out.number("severity", signature.severity);
    out.number("alerts", signature.alerts);
    out.number("blocked", signature.blocked);
    write_timeline(out, signature.timeline);
    out.open_array("pairs");
    for (const Signature::Pair& pair : signature.pairs) {
        out.open_array();
        out.text(pair.source);
        out.text(pair.destination);
        out.number(pair.alerts);
        out.close_array();
    }
    out.close_array();
    out.open_array("flows");
    for (const Evidence::Choice& choice : evidence.choices_of(signature.id))
        out.raw(fmt::format("[{},{}]", choice.flow, choice.alerts));
    out.close_array();
    out.close();
}

void write_flow(JsonWriter& out, const Evidence::Flow& flow) {
    out.open();
    out.number("leftOut", flow.left_out);
    out.open_array("records");
    for (const std::string& record : flow.records) out.raw(record);
    out.close_array();
    out.close();
}

void write_texts(JsonWriter& out, JsonWriter::Key name, std::span<const std::string> texts) {
    out.open_array(name);
    for (const std::string& text : texts) out.text(text);
    out.close_array();
}

ByteBuffer as_json(const Findings& findings) {
    ByteBuffer json;
    JsonWriter out{json};
    out.open();
    out.text("version", PACKAGE_VERSION);
    out.open_array("logs");
    for (const LogFile& log : findings.logs) out.text(log.path());
    out.close_array();
    write_texts(out, "faults", findings.faults);
    write_texts(out, "omissions", findings.omissions);
    write_summary(out, findings.summary);
    out.open_array("signatures");
    for (const Signature* signature : findings.summary.ranked_signatures())
        write_signature(out, *signature, findings.evidence);
    out.close_array();
    out.open_array("flows");
    for (const Evidence::Flow& flow : findings.evidence.flows()) write_flow(out, flow);
    out.close_array();
    out.close_line();
    return json;
}

// Only a `<` can end a script element or change how it is read. In JSON it occurs only in strings,
// where it has another spelling.
void write_inside_script(OpenFile& file, Bytes json) {
    constexpr std::size_t block_size = std::size_t{64} << 10U;
    ByteBuffer block;
    for (; !json.empty(); json = after(json, block_size)) {
        Halves part = cut(first(json, block_size), '<');
        for (; part.found; part = cut(part.after, '<')) {
            block.append(part.before);
            block.append("\\u003c");
        }
        block.append(part.before);
        file.write(block.view());
        block.clear();
    }
}

std::string hash_source(std::string_view text) {
    ByteBuffer digest;
    append_base64(digest, sha256(text).view());
    return fmt::format("'sha256-{}'", digest.view());
}

// The browser fetches nothing, runs only our script, and refuses to make markup from a string.
std::string content_security_policy() {
    return fmt::format(
        "default-src 'none'; script-src {}; style-src {}; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'",
        hash_source(script), hash_source(style));
}

}  // namespace

void write_page(OpenFile& file, const Findings& findings) {
    std::string_view rest = markup;
    const auto copy_up_to = [&](std::string_view slot) {
        const std::size_t at = rest.find(slot);
        file.write(first(rest, at));
        rest = after(after(rest, at), slot.size());
    };
    copy_up_to("{{policy}}");
    file.write(content_security_policy());
    copy_up_to("{{style}}");
    file.write(style);
    copy_up_to("{{data}}");
    write_inside_script(file, as_json(findings).view());
    copy_up_to("{{script}}");
    file.write(script);
    file.write(rest);
}

}  // namespace hornbill::report
