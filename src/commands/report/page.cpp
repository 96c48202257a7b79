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
#include "commands/report/addresses.js.inc"
#include "commands/report/alerts.js.inc"
#include "commands/report/csv.js.inc"
#include "commands/report/elements.js.inc"
#include "commands/report/filter.js.inc"
#include "commands/report/inventory.js.inc"
#include "commands/report/model.js.inc"
#include "commands/report/rankings.js.inc"
#include "commands/report/records.js.inc"
#include "commands/report/timeline.js.inc"
// This one starts the others, so it comes last.
#include "commands/report/page.js.inc"
};

void write_timeline(JsonWriter& out, const Timeline& timeline) {
    out.open("timeline");
    out.number("width", static_cast<std::uint64_t>(timeline.width()));
    out.number("earliest", static_cast<std::uint64_t>(timeline.earliest()));
    out.number("latest", static_cast<std::uint64_t>(timeline.latest()));
    out.open_array("bars");
    for (const Timeline::Bar& bar : timeline.bars())
        out.raw(fmt::format("[{},{}]", bar.start, bar.count));
    out.close_array();
    out.close();
}

void write_ranking(JsonWriter& out, JsonWriter::Key name, const Tally& tally,
                   std::size_t count = limits::ranked_names) {
    out.open(name);
    out.number("size", tally.size());
    out.flag("forgot", tally.has_forgotten());
    out.number("error", tally.error());
    out.open_array("top");
    for (const Tally::Entry& entry : tally.largest(count)) {
        out.open_array();
        out.text(entry.name);
        out.number(entry.amount);
        out.close_array();
    }
    out.close_array();
    out.close();
}

void write_summary(JsonWriter& out, const Summary& summary) {
    out.open("totals");
    out.number("records", summary.records);
    out.number("alerts", summary.alerts);
    out.number("flows", summary.flows);
    out.number("bytes", summary.bytes);
    out.close();
    write_timeline(out, summary.timeline);
    out.open("rankings");
    write_ranking(out, "hosts", summary.host_bytes, limits::tallied_names);
    write_ranking(out, "protocols", summary.protocol_flows);
    write_ranking(out, "names", summary.names);
    write_ranking(out, "types", summary.record_types);
    out.close();
}

void write_texts(JsonWriter& out, JsonWriter::Key name, std::span<const std::string> texts) {
    out.open_array(name);
    for (const std::string& text : texts) out.text(text);
    out.close_array();
}

ByteBuffer as_json(const Findings& findings, const Remarks& remarks, std::string_view capture) {
    ByteBuffer json;
    JsonWriter out{json};
    out.open();
    out.text("version", PACKAGE_VERSION);
    out.text("capture", capture);
    out.open_array("logs");
    for (const LogFile& log : findings.logs) out.text(log.path());
    out.close_array();
    out.text("rules", remarks.coverage.rules);
    out.flag("isForeign", remarks.coverage.is_foreign);
    write_texts(out, "blindness", remarks.coverage.blindness);
    write_texts(out, "gaps", remarks.coverage.gaps);
    write_texts(out, "faults", remarks.faults);
    write_texts(out, "omissions", remarks.omissions);
    write_summary(out, findings.summary);
    const std::int64_t origin = findings.summary.timeline.earliest() * 1000;
    findings.alerts.write(out, origin);
    findings.identities.write(out, origin);
    findings.inventory.write(out, origin);
    findings.evidence.write(out);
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

void write_page(OpenFile& file, const Findings& findings, const Remarks& remarks,
                std::string_view capture) {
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
    write_inside_script(file, as_json(findings, remarks, capture).view());
    copy_up_to("{{script}}");
    file.write(script);
    file.write(rest);
}

}  // namespace hornbill::report
