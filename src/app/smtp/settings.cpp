#include "app/smtp/settings.h"

#include <algorithm>

namespace hornbill::smtp {

std::vector<std::string> read_url_prefixes(const Setting& schemes) {
    std::vector<std::string> prefixes = schemes.texts();
    for (std::string& prefix : prefixes) {
        if (prefix.empty()) schemes.refuse("a scheme is empty");
        if (!prefix.ends_with('/')) prefix += "://";
    }
    return prefixes;
}

Settings read_settings(const Setting& section, const Demand& demand) {
    Settings settings = setting_rows.read(section);
    if (demand.files.whole) {
        settings.decode_mime = settings.decode_mime || !settings.raw_extraction;
        settings.decode_base64 = settings.decode_quoted_printable = true;
    }
    if (settings.decode_mime) settings.raw_extraction = false;
    if (demand.uses("email.url.https") && !section["mime.extract-urls-schemes"].present())
        settings.url_prefixes.emplace_back("https://");
    if (!settings.finds_urls) settings.url_prefixes.clear();
    // In Suricata too, the limit only brings the first inspection forward.
    const std::uint32_t limit = settings.content_limit == 0 ? UINT32_MAX : settings.content_limit;
    settings.files = demand.file_settings(std::min(settings.minimal_inspect_size, limit),
                                          settings.inspect_window);
    settings.rules_test_events = demand.uses("smtp.events");
    settings.keeps_all_fields = demand.uses("smtp.scripts");
    return settings;
}

}  // namespace hornbill::smtp
