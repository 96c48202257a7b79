#include "app/smtp/url_finder.h"

#include "base/text.h"

namespace hornbill::smtp {
namespace {

constexpr std::size_t longest_searched = 8192;
constexpr Bytes url_ends = " \t\r\n\"'<>]";

// Every prefix ends in a slash, which is quick to find.
std::size_t find_prefix(Bytes text, std::string_view prefix) {
    for (std::size_t slash = text.find('/', prefix.size() - 1); slash != Bytes::npos;
         slash = text.find('/', slash + 1)) {
        const std::size_t start = slash + 1 - prefix.size();
        if (starts_with_nocase(after(text, start), prefix)) return start;
    }
    return Bytes::npos;
}

}  // namespace

void UrlFinder::write(Delivery& delivery, Bytes content) {
    if (settings_.url_prefixes.empty()) return;
    while (!content.empty()) {
        const Halves part = cut(first(content, longest_searched - line_.size()), '\n');
        content = after(content, part.before.size() + (part.found ? 1 : 0));
        if (part.found && line_.empty()) {
            search(delivery, part.before);
            continue;
        }
        line_.append(part.before);
        if (part.found || line_.size() == longest_searched) finish(delivery);
    }
}

void UrlFinder::finish(Delivery& delivery) {
    search(delivery, line_.view());
    line_.clear();
}

void UrlFinder::search(Delivery& delivery, Bytes line) const {
    for (const std::string& prefix : settings_.url_prefixes) {
        Bytes rest = after(line, find_prefix(line, prefix));
        while (!rest.empty()) {
            const Bytes url = first(rest, rest.find_first_of(url_ends, prefix.size()));
            delivery.add_to(delivery.mail->urls,
                            settings_.keep_url_prefix ? url : after(url, prefix.size()));
            rest = after(rest, url.size());
            rest = after(rest, find_prefix(rest, prefix));
        }
    }
}

}  // namespace hornbill::smtp
