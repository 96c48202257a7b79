#include "rules/indicators/built_in_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/words.h"
#include "rules/indicators/reader.h"
#include "rules/indicators/search.h"
#include "rules/rule_parser.h"

namespace hornbill::ioc {
namespace {

using Subject = Lookout::Subject;

struct Site {
    struct Source {
        std::string_view buffer;
        Search::Reading read;
    };

    std::uint32_t sid;
    std::string_view where;
    std::vector<Kind> kinds;
    Subject subject;
    std::string_view options{};
    std::vector<Source> sources{};  // the rule waits for the first
};

// Users suppress by sid, so a site keeps its own.
std::vector<Site> sites() {
    using enum Kind;
    using enum Lookout::Subject;
    using S = Search;
    constexpr std::string_view from_server = "flow:to_client;";
    // clang-format off
    return {
        {9100001, "as an end of a flow", {address, network}, flow},
        {9100002, "as an end of a packet", {address, network}, lone_packet,
         "threshold:type limit, track by_both, count 1, seconds 60;"},
        {9100003, "in a DNS query", {domain}, buffers, "", {{"dns.query", &S::in_name}}},
        {9100004, "in a DNS answer", {domain}, buffers, "",
         {{"dns.response.rrname", &S::in_name}, {"dns.queries.rrname", &S::except_in_question}}},
        {9100005, "as an address in a DNS answer", {address, network}, buffers, "",
         {{"dns.answers.ip", &S::in_address}}},
        {9100006, "as an HTTP host", {address, network, domain}, buffers, "",
         {{"http.host", &S::in_host}}},
        {9100007, "as an HTTP URL", {url}, buffers, "",
         {{"http.host", &S::note_host}, {"http.uri.raw", &S::in_target}}},
        {9100008, "in an HTTP redirect", {address, network, domain, url}, buffers, "",
         {{"http.location", &S::in_link}}},
        {9100009, "as a TLS server name", {address, network, domain}, buffers, "",
         {{"tls.sni", &S::in_host}}},
        {9100010, "in a TLS certificate", {domain, sha1}, buffers, from_server,
         {{"tls.cert_subject", &S::in_subject}, {"tls.subjectaltname", &S::in_name},
          {"tls.cert_fingerprint", &S::in_certificate_digest}}},
        {9100011, "as a QUIC server name", {address, network, domain}, buffers, "",
         {{"quic.sni", &S::in_host}}},
        {9100012, "as a JA3 fingerprint", {md5, ja3}, buffers, "", {{"ja3.hash", &S::in_ja3}}},
        {9100013, "as a JA3S fingerprint", {md5, ja3}, buffers, "", {{"ja3s.hash", &S::in_ja3}}},
        {9100014, "as a JA4 fingerprint", {ja4}, buffers, "", {{"ja4.hash", &S::in_ja4}}},
        {9100015, "in a mail's addresses", {address, network, domain, mailbox}, whole_lists, "",
         {{"smtp.mail_from", &S::in_mailboxes}, {"smtp.rcpt_to", &S::in_mailboxes},
          {"smtp.helo", &S::in_name}, {"email.from", &S::in_mailboxes},
          {"email.to", &S::in_mailboxes}, {"email.cc", &S::in_mailboxes}}},
        {9100016, "in a mail's link", {address, network, domain, url}, whole_lists, "",
         {{"email.url", &S::in_link}}},
        {9100017, "as a file's digest", {md5, sha1, sha256}, files, "filesize:>0;"},
    };
    // clang-format on
}

std::unique_ptr<Rule> rule_for(const Site& site, const std::shared_ptr<const Watchlist>& watchlist,
                               RuleContext& context) {
    const std::string lead =
        site.sources.empty() ? "" : fmt::format("{}; bsize:>=0;", site.sources.front().buffer);
    const std::string text = fmt::format(
        R"(alert ip any any -> any any (msg:"Indicator {}"; {}{} classtype:bad-unknown; )"
        "priority:1; sid:{}; rev:1;)",
        site.where, site.options, lead, site.sid);
    std::unique_ptr<Rule> rule = std::move(parse_rule(text, context).front());
    Lookout lookout{watchlist, site.subject};
    for (const auto& [buffer, read] : site.sources)
        lookout.sources.push_back({context.view(context.vocabulary.buffer(buffer), {}, ""), read});
    rule->lookout = std::make_shared<const Lookout>(std::move(lookout));
    return rule;
}

void ask_of_parsers(const Watchlist& watchlist, Demand& demand) {
    DigestKinds& digests = demand.files.digests;
    const DigestKinds listed{watchlist.has(Kind::md5), watchlist.has(Kind::sha1),
                             watchlist.has(Kind::sha256)};
    digests = {digests.md5 || listed.md5, digests.sha1 || listed.sha1,
               digests.sha256 || listed.sha256};
    demand.files.whole = listed.any();
    demand.keywords.emplace("email.url.https");
}

void read_file_into(Watchlist& watchlist, const std::string& path, Messages& messages) {
    constexpr std::size_t largest_file = std::size_t{1} << 30U, most_named = 10, most_quoted = 80;
    std::array<std::size_t, kind_count> counts{};
    std::size_t skipped = 0, encrypted = 0;
    const auto take = [&](const Indicator& indicator, std::size_t line) {
        watchlist.add(indicator, line);
        ++counts[static_cast<std::size_t>(indicator.kind)];
        if (indicator.kind == Kind::url && starts_with_nocase(indicator.text, "https:"))
            ++encrypted;
    };
    const auto skip = [&](std::string_view text, std::string_view why, std::size_t line) {
        messages.say(++skipped <= most_named ? Severity::warning : Severity::info,
                     fmt::format("{}:{}: skipped: '{}{}' {}", path, line, first(text, most_quoted),
                                 text.size() > most_quoted ? "..." : "", why));
    };
    const std::string bytes = read_file(path, largest_file);
    watchlist.begin_file(path);
    try {
        read_indicators(bytes, {take, skip});
    } catch (const Error& error) {
        throw Error{"cannot take indicators from {}: {}", path, error.what()};
    }

    if (skipped > most_named)
        messages.warning("{}: {} more are skipped (-v names all)", path,
                         with_commas(skipped - most_named));
    std::vector<std::string> kinds;
    for (std::size_t kind = 0; kind < kind_count; ++kind)
        if (counts[kind] > 0)
            kinds.push_back(
                fmt::format("{} {}", name_of(static_cast<Kind>(kind)), with_commas(counts[kind])));
    if (kinds.empty() && skipped > 0) throw Error{"no line of {} has an indicator", path};
    if (kinds.empty()) return messages.warning("{} has no indicators", path);
    messages.notice("indicators in {}: {}", path, fmt::join(kinds, ", "));
    if (encrypted > 0)
        messages.notice(
            "{}: TLS hides the path of {}; list a host by itself to find its connections", path,
            counted(encrypted, "https URL"));
}

}  // namespace

std::optional<std::string_view> site_of(std::uint64_t sid) {
    for (const Site& site : sites())
        if (site.sid == sid) return site.where;
    return std::nullopt;
}

std::vector<std::unique_ptr<Rule>> rules_for_indicators(std::span<const std::string> files,
                                                        RuleContext& context, Messages& messages) {
    std::vector<std::unique_ptr<Rule>> rules;
    if (files.empty()) return rules;
    const auto watchlist = std::make_shared<Watchlist>();
    for (const std::string& name : files)
        read_file_into(*watchlist, context.path_of_list(name, ""), messages);
    watchlist->finish();
    ask_of_parsers(*watchlist, context.demand);
    for (const Site& site : sites()) try {
            if (std::ranges::any_of(site.kinds, [&](Kind kind) { return watchlist->has(kind); }))
                rules.push_back(rule_for(site, watchlist, context));
        } catch (const Error& error) {
            messages.warning("no indicator is looked for {}: {}", site.where, error.what());
        }
    return rules;
}

}  // namespace hornbill::ioc
