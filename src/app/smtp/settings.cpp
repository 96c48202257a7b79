#include "app/smtp/settings.h"

namespace hornbill::smtp {
namespace {

std::vector<std::string> read_url_prefixes(const Setting& mime) {
    if (!mime["extract-urls"].boolean(true)) return {};
    const Setting schemes = mime["extract-urls-schemes"];
    if (!schemes.present()) return {"http://"};
    std::vector<std::string> prefixes = schemes.texts();
    for (std::string& prefix : prefixes) {
        if (prefix.empty()) schemes.refuse("a scheme is empty");
        if (!prefix.ends_with('/')) prefix += "://";
    }
    return prefixes;
}

File::Settings read_file_settings(const Setting& tracker, const Demand& demand) {
    const auto size = [&](std::string_view key, std::uint32_t fallback) {
        return static_cast<std::uint32_t>(tracker[key].size(fallback));
    };
    // In Suricata too, the limit only brings the first inspection forward.
    const std::uint32_t limit = size("content-limit", 100'000);
    const std::uint32_t minimal = size("content-inspect-min-size", 32768);
    return demand.file_settings(limit == 0 ? minimal : std::min(minimal, limit),
                                size("content-inspect-window", 4096));
}

}  // namespace

Settings::Settings(const Setting& section, const Demand& demand)
    : most_transactions{section["max-tx"].size(256)},
      decode_mime{section["mime.decode-mime"].boolean(true)},
      raw_extraction{section["raw-extraction"].boolean(false) && !decode_mime},
      decode_base64{section["mime.decode-base64"].boolean(true)},
      decode_quoted_printable{section["mime.decode-quoted-printable"].boolean(true)},
      long_header_value{section["mime.header-value-depth"].size(2000)},
      url_prefixes{read_url_prefixes(section["mime"])},
      keep_url_prefix{section["mime.log-url-scheme"].boolean(false)},
      body_md5{section["mime.body-md5"].boolean(false)},
      files{read_file_settings(section["inspected-tracker"], demand)},
      rules_test_events{demand.uses("smtp.events")} {}

}  // namespace hornbill::smtp
