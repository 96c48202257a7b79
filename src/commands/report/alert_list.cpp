#include "commands/report/alert_list.h"

#include <algorithm>

#include "commands/report/row.h"

namespace hornbill::report {

std::optional<std::uint32_t> AlertList::number_of(const JsonView& alert) {
    const bool is_full = signatures_.size() == limits::alerts;
    const auto id_of = [&](std::string_view key) {
        const std::string text = abridged_text(alert.text(key));
        return is_full ? texts_.find(text) : texts_.add(text);
    };
    constexpr std::uint64_t default_priority = 3;
    const Signature signature{.gid = alert.number("gid").value_or(1),
                              .sid = alert.number("signature_id").value_or(0),
                              .severity = alert.number("severity").value_or(default_priority),
                              .message = id_of("signature"),
                              .category = id_of("category")};
    if (const auto known = signatures_.find(signature); known != signatures_.end())
        return known->second;
    if (is_full) return std::nullopt;
    counts_.push_back(0);
    severities_.push_back(signature.severity);
    return signatures_[signature] = static_cast<std::uint32_t>(counts_.size() - 1);
}

void AlertList::add(const Event& event) {
    if (event.type != "alert") return;
    const JsonView alert = event.json.object("alert");
    const std::optional<std::uint32_t> signature = number_of(alert);
    if (!signature || ++counts_[*signature] > quota_ || rows_.size() == limits::alerts) return;
    const std::optional<std::uint64_t> frame = event.json.number("pcap_frame");
    rows_.push_back({.line = event.line,
                     .time = event.time(),
                     .flow = event.flow(),
                     .transaction = event.transaction(),
                     .frame = frame ? frame : event.json.number("pcap_cnt"),
                     .source_port = event.json.number("src_port"),
                     .destination_port = event.json.number("dest_port"),
                     .signature = *signature,
                     .source = texts_.add(event.source()),
                     .destination = texts_.add(event.destination()),
                     .protocol = texts_.add(event.protocol()),
                     .capture = texts_.add(event.capture()),
                     .name = 0,
                     .url = 0,
                     .file = 0,
                     .is_blocked = alert.word("action") == "blocked",
                     .is_decrypted = event.is_decrypted(),
                     .is_located = frame.has_value()});
    add_subject(rows_.back(), event);
}

void AlertList::add_subject(Alert& alert, const Event& event) {
    const std::size_t before = texts_.bytes();
    bool is_whole = true;
    const auto id_of = [&](const std::string& text) {
        const Texts::Id id =
            subject_bytes_ < limits::subject_bytes ? texts_.add(text) : texts_.find(text);
        is_whole = is_whole && (id != 0 || text.empty());
        return id;
    };
    std::string file = event.json.first_of("files").text("filename");
    if (file.empty()) file = event.json.object("smb").text("filename");
    alert.name = id_of(event.name());
    alert.url = id_of(event.url());
    alert.file = id_of(abridged_text(file));
    subject_bytes_ += texts_.bytes() - before;
    if (!is_whole) ++rows_without_subject_;
}

std::uint64_t AlertList::fair_quota() const {
    std::vector<std::uint64_t> counts = counts_;
    std::ranges::sort(counts);
    std::uint64_t room = limits::alerts;
    for (std::size_t served = 0; served < counts.size(); ++served) {
        const std::uint64_t share = room / (counts.size() - served);
        if (counts[served] > share) return share;
        room -= counts[served];
    }
    return limits::alerts;
}

void AlertList::write(JsonWriter& out, std::int64_t origin) const {
    std::vector<const Signature*> in_order(signatures_.size());
    for (const auto& [signature, number] : signatures_) in_order[number] = &signature;

    out.open("alerts");
    texts_.write(out);
    out.open_array("signatures");
    for (std::size_t number = 0; number < in_order.size(); ++number) {
        const auto& [gid, sid, severity, message, category] = *in_order[number];
        write_row(out, gid, sid, severity, message, category, counts_[number]);
    }
    out.close_array();
    out.open_array("rows");
    for (const Alert& row : rows_)
        write_row(out, row.line, since(origin, row.time), row.signature, row.source,
                  row.source_port, row.destination, row.destination_port, row.protocol, row.flow,
                  row.transaction, row.capture, row.frame, row.name, row.url, row.file,
                  row.is_blocked, row.is_decrypted, row.is_located);
    out.close_array();
    out.close();
}

}  // namespace hornbill::report
