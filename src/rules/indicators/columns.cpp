#include "rules/indicators/columns.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/bytes.h"
#include "base/text.h"

namespace hornbill::ioc {
namespace {

struct Headings {
    Heading heading;
    std::string_view names;  // each between spaces
};

constexpr auto headings = std::to_array<Headings>({
    {Heading::value, " indicator indicatorvalue ioc iocvalue observable observablevalue value "},
    {Heading::one_kind,
     " address cidr destinationip destip domain domainname dstip email emailaddress filehash fqdn "
     "hash host hostname ip ipaddr ipaddress ipv4 ipv6 ja4 ja4fingerprint ja4hash md5 md5hash "
     "network remoteip sha1 sha1hash sha256 sha256hash subnet uri url "},
    {Heading::ja3, " ja3 ja3fingerprint ja3fingerprintmd5 ja3hash ja3md5 ja3s "},
    {Heading::label, " c2 cc cnc file fingerprint malicious name payload sender server "},
    {Heading::port, " destinationport destport dstport port "},
    {Heading::type, " attributetype indicatortype ioctype type "},
    {Heading::to_ids, " toids "},
    {Heading::foreign,
     " attachment authentihash comment emailattachment emaildst emailmessageid emailsubject "
     "filehashimphash filehashpehash filename filenameimphash filepath hasshmd5 imphash link mutex "
     "other pehash reference reporter source targetemail text whoisregistrantemail "},
});

// The place of the quote that closes a cell, after which only spaces may come. Without one, the
// opening quote was a stray, which must not swallow the rows below.
std::size_t closing_quote(std::string_view text, char separator) {
    std::size_t at = text.find('"', 1);
    while (at != Bytes::npos && after(text, at + 1).starts_with('"')) at = text.find('"', at + 2);
    if (at == Bytes::npos) return at;
    const std::size_t next = text.find_first_not_of(' ', at + 1);
    return next == Bytes::npos || text[next] == separator || text[next] == '\n' ? at : Bytes::npos;
}

std::optional<Columns> columns_between(char separator, std::string_view line) {
    Columns columns{separator, {}};
    take_row(line, separator, columns.names);
    if (columns.names.size() < 2) return std::nullopt;
    std::vector<std::size_t> values;
    for (std::size_t index = 0; index < columns.names.size(); ++index) {
        switch (heading_of(columns.names[index])) {
            case Heading::value: values.push_back(index); break;
            case Heading::ja3: columns.of_ja3.push_back(index); [[fallthrough]];
            case Heading::one_kind: columns.of_indicators.push_back(index); break;
            case Heading::port: columns.port = index; break;
            case Heading::type: columns.type = columns.type.value_or(index); break;
            case Heading::to_ids: columns.to_ids = index; break;
            default: break;
        }
    }
    // Beside a column for the indicator, a `url` or a `host` says where it was found.
    if (!values.empty()) columns.of_indicators = values;
    if (columns.of_indicators.empty()) return std::nullopt;
    return columns;
}

}  // namespace

Heading heading_of(std::string_view name) {
    constexpr std::size_t longest_heading = 30;
    if (name.size() > longest_heading) return Heading::unknown;
    std::string word = " ";
    for (const char c : name)
        if (is_letter(c) || is_digit(c)) word += to_lower(c);
    const auto find = [](const std::string& spaced) {
        const auto* found = std::ranges::find_if(
            headings, [&](const Headings& each) { return each.names.find(spaced) != Bytes::npos; });
        return found != headings.end() ? found->heading : Heading::unknown;
    };
    Heading heading = find(word + ' ');
    for (const std::string_view plural : {"s", "es"})
        if (heading == Heading::unknown && word.ends_with(plural))
            heading = find(word.substr(0, word.size() - plural.size()) + ' ');
    return heading;
}

void take_row(std::string_view& text, char separator, std::vector<std::string_view>& cells) {
    cells.clear();
    for (bool goes_on = true; goes_on;) {
        text = after(text, text.find_first_not_of(' '));
        const std::size_t quote =
            text.starts_with('"') ? closing_quote(text, separator) : Bytes::npos;
        const std::string_view rest = after(text, quote == Bytes::npos ? 0 : quote);
        const auto* end =
            std::ranges::find_if(rest, [&](char c) { return c == separator || c == '\n'; });
        const std::string_view cell{text.begin(), end};
        cells.push_back(trim(quote == Bytes::npos ? cell : cell.substr(1, quote - 1)));
        goes_on = end != text.end() && *end == separator;
        text = after(text, cell.size() + 1);
    }
}

std::optional<Columns> Columns::of(std::string_view line) {
    if (consume(line, "#fields") || consume(line, "#")) line = trim(line);  // Zeek's, abuse.ch's
    for (const char separator : {'\t', ';', ',', '|'})
        if (auto columns = columns_between(separator, line)) return columns;
    return std::nullopt;
}

}  // namespace hornbill::ioc
