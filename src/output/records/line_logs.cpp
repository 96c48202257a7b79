// `http-log` and `tls-log`: a line for each transaction, in the usual format or the user's.
#include <fmt/format.h>

#include <array>
#include <ctime>

#include "base/error.h"
#include "base/text.h"
#include "output/output.h"
#include "output/output_types.h"

namespace hornbill {
namespace {

struct LineOptions {
    bool extended, custom;
    std::string format;
    // The protocols read these.
    bool passwords, resumed_sessions;
};

constexpr RowOf<LineOptions> extended_line_row{"extended", as::flag<&LineOptions::extended>, "no",
                                               "Log more fields"};
constexpr RowOf<LineOptions> custom_line_row{"custom", as::flag<&LineOptions::custom>, "no",
                                             "Use customformat"};
constexpr RowOf<LineOptions> line_format_row{"customformat", as::text<&LineOptions::format>, "",
                                             "A line, with conversions such as %a:%p"};

constexpr auto http_log_rows = table_of<LineOptions>({
    extended_line_row,
    custom_line_row,
    line_format_row,
    {"passwords", as::flag<&LineOptions::passwords>, "no", "Log the passwords in URLs"},
});
constexpr auto tls_log_rows = table_of<LineOptions>({
    extended_line_row,
    custom_line_row,
    line_format_row,
    {"session-resumption", as::flag<&LineOptions::resumed_sessions>, "no", "Log resumed sessions"},
});

// `%[most_bytes]{name}letter`; or with the letter `%`, the text in `name`.
struct FormatPart {
    char letter = '%';
    std::string name{};
    std::size_t most_bytes = SIZE_MAX;
    // The C library locks to tell the local time, so it is asked once for each second.
    std::time_t second = -1;
    std::string time{};
};

std::optional<std::string_view> take_bracketed(std::string_view& text, std::string_view open,
                                               char close) {
    if (!consume(text, open)) return std::nullopt;
    const Halves halves = cut(text, close);
    if (!halves.found) throw Error{"a {} is missing", close};
    text = halves.after;
    return halves.before;
}

FormatPart take_conversion(std::string_view& text, std::string_view own_letters) {
    constexpr std::string_view common_letters = "tTzapAP";
    if (consume(text, "%")) return {.name = "%"};
    FormatPart part;
    if (const auto size = take_bracketed(text, "[", ']')) {
        const auto number = parse_integer<std::size_t>(*size);
        if (!number) throw Error{"'{}' is not a number of bytes", *size};
        if (*number > 0) part.most_bytes = *number;
    }
    part.name = take_bracketed(text, "{", '}').value_or("");
    if (text.empty()) throw Error{"a letter is missing at the end"};
    part.letter = text.front();
    text.remove_prefix(1);
    if (common_letters.find(part.letter) == Bytes::npos &&
        own_letters.find(part.letter) == Bytes::npos)
        throw Error{"there is no conversion %{}", part.letter};
    return part;
}

std::vector<FormatPart> parse_line_format(std::string_view text, const LineWriter& writer) {
    std::vector<FormatPart> parts;
    while (!text.empty()) {
        const Halves halves = cut(text, '%');
        parts.push_back({.name = std::string{halves.before}});
        text = halves.after;
        if (halves.found) parts.push_back(take_conversion(text, writer.letters()));
    }
    return parts;
}

std::string_view local_time(FormatPart& part, Time time) {
    const auto second = static_cast<std::time_t>(epoch_seconds(time));
    if (std::exchange(part.second, second) == second) return part.time;
    std::tm local{};
    localtime_r(&second, &local);
    std::array<char, 256> text{};
    const char* format = part.name.empty() ? "%D-%H:%M:%S" : part.name.c_str();
    return part.time.assign(text.data(), std::strftime(text.data(), text.size(), format, &local));
}

class LineLog final : public Output {
public:
    struct Options {
        std::size_t log;
        ProtocolId protocol;
        std::shared_ptr<const LineWriter> writer;
        std::vector<FormatPart> format;
    };

    LineLog(OutputContext& common, Options options)
        : Output{common, {Topic::transaction}}, options_{std::move(options)} {}

    bool on_transaction(const PacketContext& context, const Transaction& transaction,
                        bool complete) override {
        const LineWriter& writer = *options_.writer;
        if (context.protocol() != options_.protocol || !(complete || writer.due(transaction)))
            return false;
        if (!writer.has_line(transaction)) return true;
        ByteBuffer& out = text_for(options_.log);
        for (FormatPart& part : options_.format) append(out, part, context, transaction);
        out.append('\n');
        return true;
    }

private:
    void append(ByteBuffer& out, FormatPart& part, const PacketContext& context,
                const Transaction& transaction) {
        const Endpoints& ends = context.flow->ends;
        const Time time = context.packet.time();
        switch (part.letter) {
            case '%': return out.append(part.name);
            case 't': return out.append(local_time(part, time));
            case 'T': return common_.times.append_month_first(out, time);
            case 'z':
                return out.append(
                    fmt::format("{:06}", (time - std::chrono::floor<Seconds>(time)).count()));
            case 'a': return append_address(out, ends.source);
            case 'p': return append_decimal(out, ends.source_port);
            case 'A': return append_address(out, ends.destination);
            case 'P': return append_decimal(out, ends.destination_port);
            default:
                options_.writer->append(out, transaction,
                                        {part.letter, part.name, part.most_bytes});
        }
    }

    Options options_;
};

// The entry is named after its protocol.
template <const auto& rows>
void add_line_log(const Setting& entry, OutputSettings& all) {
    const LineOptions options = rows.read(entry);
    const std::string name{cut(entry.name(), '-').before};
    const ProtocolList::Entry* protocol = all.protocols.find(name);
    if (protocol == nullptr) return;
    LineLog::Options log{all.add_log(entry, name + ".log"),
                         protocol->id,
                         protocol->protocol->make_line_writer(entry),
                         {}};
    const bool is_custom = options.custom && !options.format.empty();
    try {
        log.format = parse_line_format(
            is_custom ? options.format : log.writer->usual_format(options.extended), *log.writer);
    } catch (const Error& error) {
        entry["customformat"].refuse(error.what());
    }
    all.count_transaction_log(entry);
    all.add<LineLog>(log);
}

}  // namespace

constinit const OutputType http_log{.settings = http_log_rows,
                                    .configure = add_line_log<http_log_rows>,
                                    .has_log = true,
                                    .repeats = true};
constinit const OutputType tls_log{.settings = tls_log_rows,
                                   .configure = add_line_log<tls_log_rows>,
                                   .has_log = true,
                                   .repeats = true};

}  // namespace hornbill
