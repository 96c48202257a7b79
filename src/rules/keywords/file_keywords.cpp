// Keywords about the files and certificates that any protocol carries.
#include <algorithm>

#include "base/encoding.h"
#include "codec/digests.h"
#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

constexpr auto file_rows = std::to_array<StickyBuffer>({
    {.name = "file.data",
     .help = "The content of a transferred file",
     .ready = {},
     .shape = StickyBuffer::Shape::files,
     .aliases = {"file_data"}},
    {.name = "file.name",
     .help = "The name of a transferred file",
     .ready = {},
     .shape = StickyBuffer::Shape::file_names},
    {.name = "file.magic",
     .help = "What libmagic says of a transferred file",
     .ready = {},
     .shape = StickyBuffer::Shape::file_types},
});

// The old keywords are a `content` with `nocase` in one of those buffers.
void add_content(RuleBuilder& builder, std::string_view buffer, Content content) {
    content.pattern = lowercase(content.pattern);
    content.nocase = true;
    builder.add_step_apart(builder.context.vocabulary.buffer(buffer), std::move(content));
}

void parse_name(RuleBuilder& builder, std::string_view text) {
    add_content(builder, "file.name", read_content(text, Quotes::optional));
}

void parse_extension(RuleBuilder& builder, std::string_view text) {
    Content content = read_content(text, Quotes::optional);
    content.pattern.insert(0, ".");
    content.ends_with = true;
    add_content(builder, "file.name", std::move(content));
}

void parse_type(RuleBuilder& builder, std::string_view text) {
    add_content(builder, "file.magic", read_content(text, Quotes::optional));
}

// In a rule with `=>`, the argument starts with the direction of the file.
std::optional<Direction> take_direction(std::string_view& text) {
    const auto [head, rest, has_comma] = cut(text, ',');
    for (const Direction direction : both_directions) {
        if (!has_comma || trim(head) != name_of(direction)) continue;
        text = trim(rest);
        return direction;
    }
    return std::nullopt;
}

void add_file_test(RuleBuilder& builder, std::optional<Direction> only, Rule::FileTest test) {
    Rule& rule = builder.rule;
    rule.file_tests.push_back({std::move(test), builder.origin()});
    if (rule.file_tests.size() > 1) return;
    std::vector<Place> places = builder.context.vocabulary.buffer("file.data").places;
    for (Place& place : places) {
        place.buffer = nullptr;
        place.test = [&rule](const Transaction& transaction, Direction direction, Witness seen) {
            return std::ranges::any_of(transaction.files, [&](const Owned<File>& file) {
                return rule.selects(*file, direction, seen);
            });
        };
    }
    builder.add_test(std::move(places), only);
}

// Of a file that was cut short, all that is known is that it is at least so large.
void parse_file_size(RuleBuilder& builder, std::string_view text) {
    const auto direction = take_direction(text);
    const bool is_lower_bound = text.starts_with('>');
    add_file_test(builder, direction,
                  [=, size = Comparison{text, UINT64_MAX}](const File& file, Witness seen) {
                      if (file.closed())
                          seen.tell("{}{}", file.size(), file.truncated() ? ", cut short" : "");
                      return file.closed() && (is_lower_bound || !file.truncated()) &&
                             size.holds(file.size());
                  });
}

// As md5sum and its kin write them: each line starts with one, in hexadecimal.
template <std::size_t size>
auto read_digests(const std::string& path, RuleContext& context) {
    std::vector<std::array<char, size>> digests;
    ListReview review{path, fmt::format("a digest of {} hexadecimal digits", 2 * size),
                      context.warnings};
    review.read_lines(context.files, [&](std::string_view line) {
        const auto bytes = decode_hex(line.substr(0, line.find_first_of(" \t,;")));
        if (!bytes || bytes->size() != size) return false;
        std::ranges::copy(*bytes, digests.emplace_back().begin());
        return true;
    });
    review.require_entries();
    std::ranges::sort(digests);
    return digests;
}

template <std::size_t size, std::optional<Digest<size>> Digests::* digest, bool DigestKinds::* kind>
void parse_digest_list(RuleBuilder& builder, std::string_view text) {
    const auto direction = take_direction(text);
    const bool negated = consume(text, "!");
    auto list = read_digests<size>(builder.context.path_of_list(trim(text), builder.directory),
                                   builder.context);
    builder.context.demand.files.digests.*kind = true;
    add_file_test(
        builder, direction, [negated, list = std::move(list)](const File& file, Witness seen) {
            if (file.truncated()) seen.tell("cut short");
            if (file.truncated() || file.digests() == nullptr) return false;
            const auto& own = file.digests()->*digest;
            if (own)
                seen.write([&](ByteBuffer& out) { append_hex(out, {own->bytes.data(), size}); });
            return own && std::ranges::binary_search(list, own->bytes) != negated;
        });
}

enum class Scope : std::uint8_t { file, transaction, flow };

void store_files(const Rule& rule, PerDirection<bool> directions, Scope scope, Consequences& on) {
    const Direction own = on.context.direction;
    on.stores_a_file = on.transaction->notes.stores_a_file[own] = true;
    for (const Owned<File>& file : on.transaction->files) {
        File::Notes& notes = file->notes;
        if (!rule.selects(*file, own) || notes.storage == File::Notes::Storage::unwanted) continue;
        if (std::ranges::find(notes.sids, rule.label.sid) == notes.sids.end())
            notes.sids.push_back(rule.label.sid);
        if (directions[own]) notes.storage = File::Notes::Storage::wanted;
    }
    for (const Direction direction : both_directions) {
        if (!directions[direction] || scope == Scope::file) continue;
        on.transaction->notes.stores_files[direction] = true;
        Conversation& conversation = *on.context.conversation;
        if (scope == Scope::flow && !std::exchange(conversation.stores_files[direction], true))
            conversation.transactions.touch_all();
    }
}

void parse_store(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text};
    // Suricata passes over words that it does not know.
    const auto next_choice = [&]<typename T>(Choices<T> choices) -> std::optional<T> {
        if (arguments.empty()) return std::nullopt;
        const std::string_view word = arguments.next("a word");
        const std::optional<T> choice = find_choice(word, choices);
        if (!choice) builder.ignore(word);
        return choice;
    };
    const auto named = next_choice(Choices<PerDirection<bool>>{{"request", {true, false}},
                                                               {"to_server", {true, false}},
                                                               {"response", {false, true}},
                                                               {"to_client", {false, true}},
                                                               {"both", {true, true}}});
    const PerDirection<bool> directions = named.value_or(PerDirection<bool>{true, true});
    const Scope scope = next_choice(Choices<Scope>{{"file", Scope::file},
                                                   {"tx", Scope::transaction},
                                                   {"ssn", Scope::flow},
                                                   {"flow", Scope::flow}})
                            .value_or(named ? Scope::transaction : Scope::file);
    arguments.finish();
    builder.traits.stores_files = true;
    builder.context.demand.keywords.emplace("filestore");
    add_file_test(builder, std::nullopt, [](const File&) { return true; });
    builder.add_effect([&rule = builder.rule, directions, scope](Consequences& on) {
        store_files(rule, directions, scope, on);
    });
}

void parse_certificate_store(RuleBuilder& builder, std::string_view /*text*/) {
    ProtocolSet protocols;
    for (const ProtocolList::Entry& entry : builder.context.protocols)
        if (entry.protocol->export_certificates != nullptr)
            protocols = protocols | ProtocolSet{entry.id};
    builder.restrict_protocols(protocols);
    builder.context.demand.keywords.emplace("tls.store");
    builder.add_effect([](Consequences& on) {
        if (on.context.conversation == nullptr) return;
        TransactionList& transactions = on.context.conversation->transactions;
        for (const Transaction& transaction : transactions)
            transactions.touch(transaction).notes.stores_certificates[on.context.direction] = true;
    });
}

constexpr auto file_keywords = std::to_array<Keyword>({
    {"filename", Argument::required, parse_name, "A content in file.name, in any case"},
    {"fileext", Argument::required, parse_extension,
     "What follows the last dot of file.name, in any case"},
    {"filemagic", Argument::required, parse_type, "A content in file.magic, in any case"},
    {"filesize", Argument::required, parse_file_size, "The size of a file, once it has ended"},
    {"filemd5", Argument::required, parse_digest_list<16, &Digests::md5, &DigestKinds::md5>,
     "The file's MD5 is in this list; ! negates"},
    {"filesha1", Argument::required, parse_digest_list<20, &Digests::sha1, &DigestKinds::sha1>,
     "The file's SHA-1 is in this list; ! negates"},
    {"filesha256", Argument::required,
     parse_digest_list<32, &Digests::sha256, &DigestKinds::sha256>,
     "The file's SHA-256 is in this list; ! negates"},
    {"filestore", Argument::optional, parse_store,
     "Put the file in the file store; or all of a direction, and of the tx or flow"},
    {"tls.store", Argument::none, parse_certificate_store, "Put the certificates in the TLS store",
     "tls_store"},
});

}  // namespace

std::span<const StickyBuffer> file_buffers() { return file_rows; }

void add_file_keywords(Vocabulary& vocabulary) { vocabulary.add(file_keywords, "Files"); }

}  // namespace hornbill
