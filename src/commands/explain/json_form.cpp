// An explanation for programs. doc/explain.md lists the fields.
#include <array>

#include "base/ip_protocols.h"
#include "codec/json.h"
#include "commands/explain/explanation.h"

namespace hornbill::explain {
namespace {

void write_texts(JsonWriter& json, JsonWriter::Key key, const std::vector<std::string>& texts) {
    json.open_array(key);
    for (const std::string& text : texts) json.text(text);
    json.close_array();
}

// With the names that EVE has for them.
void write_scene(JsonWriter& json, const Exhibit& exhibit) {
    const Scene& scene = exhibit.scene;
    const Endpoints& ends = scene.ends;
    if (scene.packet != 0) json.number("pcap_cnt", scene.packet);
    if (scene.flow != 0) json.number("flow_id", scene.flow);
    if (ends.source.version != 0) {
        json.address("src_ip", ends.source);
        if (ends.has_ports()) json.number("src_port", ends.source_port);
        json.address("dest_ip", ends.destination);
        if (ends.has_ports()) json.number("dest_port", ends.destination_port);
        const auto name = ip_protocol_name(ends.protocol);
        json.text("proto", name ? std::string{*name} : std::to_string(ends.protocol));
    }
    if (!exhibit.protocol.empty()) json.text("app_proto", exhibit.protocol);
    if (scene.is_decrypted) json.flag("decrypted", true);
    if (scene.transaction) json.number("tx_id", *scene.transaction);
}

void write_finding(JsonWriter& json, const Exhibit::Finding& finding) {
    constexpr std::array statuses{"passed", "failed", "not_reached"};
    json.open();
    json.text("text", finding.text);
    json.text("status", statuses.at(static_cast<std::size_t>(finding.status)));
    if (finding.buffer) json.number("buffer", *finding.buffer);
    write_texts(json, "values", finding.values);
    write_texts(json, "other_values", finding.other_values);
    if (!finding.remark.empty()) json.text("remark", finding.remark);
    json.close();
}

void write_exhibit(JsonWriter& json, const Exhibit& exhibit) {
    constexpr std::array kinds{"alert", "match", "miss"};
    json.open();
    json.text("kind", kinds.at(static_cast<std::size_t>(exhibit.kind)));
    write_scene(json, exhibit);
    json.open_array("conditions");
    for (const Exhibit::Finding& finding : exhibit.findings) write_finding(json, finding);
    json.close_array();
    json.open_array("buffers");
    for (const auto& [name, sighting] : exhibit.buffers) {
        json.open();
        json.text("name", name);
        if (sighting.is_seen()) {
            json.number("offset", sighting.offset);
            json.base64("base64", sighting.bytes);
            json.dotted("printable", sighting.bytes);
        }
        json.close();
    }
    json.close_array();
    write_texts(json, "notes", exhibit.notes);
    json.close();
}

}  // namespace

std::string as_json(const Explanation& explanation) {
    constexpr std::array verdicts{"alert", "match", "no_match", "not_loaded"};
    ByteBuffer out;
    JsonWriter json{out};
    json.open();
    json.open("rule");
    json.number("gid", explanation.rule.gid);
    json.number("sid", explanation.rule.sid);
    json.text("file", explanation.rule.file);
    json.number("line", explanation.rule.line);
    json.text("text", explanation.rule.text);
    json.close();
    json.text("verdict", verdicts.at(static_cast<std::size_t>(explanation.verdict)));
    json.text("summary", explanation.headline + explanation.sequel);
    json.number("packets", explanation.packets);
    json.number("flows", explanation.flows);
    json.number("matches", explanation.matches);
    json.number("alerts", explanation.alerts);
    write_texts(json, "notes", explanation.notes);
    json.open_array("stops");
    for (const auto& [condition, flows] : explanation.stops) {
        json.open();
        json.text("condition", condition);
        json.number("flows", flows);
        json.close();
    }
    json.close_array();
    json.open_array("attempts");
    for (const Exhibit& exhibit : explanation.exhibits) write_exhibit(json, exhibit);
    json.close_array();
    json.close_line();
    return std::string{out.view()};
}

}  // namespace hornbill::explain
