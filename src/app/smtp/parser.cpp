#include "app/smtp/parser.h"

#include "app/common/line_reader.h"
#include "app/common/message.h"
#include "app/smtp/mime_reader.h"
#include "base/text.h"

namespace hornbill::smtp {
namespace {

using enum Direction;
using FrameName = Named<frame_names>;

constexpr std::size_t longest_line = 4096;
constexpr std::size_t most_unanswered = 65535;
constexpr std::uint16_t tls_port = 443;

// Those of the RFCs and of common servers. Any other is taken for a sign that this is not SMTP.
constexpr auto reply_codes = std::to_array<unsigned>(
    {211, 214, 220, 221, 235, 250, 251, 252, 253, 334, 354, 401, 402, 421, 432, 435, 450,
     451, 452, 453, 454, 455, 458, 459, 500, 501, 502, 503, 504, 511, 521, 522, 523, 525,
     530, 533, 534, 535, 538, 541, 543, 550, 551, 552, 553, 554, 555, 556, 571});

enum class Verb : std::uint8_t { hello, mail, rcpt, data, bdat, rset, quit, starttls, other };

struct Command {
    Verb verb;
    Bytes argument;  // its first word
};

Command read_verb(Bytes line) {
    using enum Verb;
    static constexpr auto verbs = std::to_array<std::pair<Bytes, Verb>>({{"helo", hello},
                                                                         {"ehlo", hello},
                                                                         {"mail from", mail},
                                                                         {"rcpt to", rcpt},
                                                                         {"data", data},
                                                                         {"bdat", bdat},
                                                                         {"rset", rset},
                                                                         {"quit", quit},
                                                                         {"starttls", starttls}});
    for (const auto& [name, verb] : verbs) {
        if (!starts_with_nocase(line, name)) continue;
        const Bytes rest = after(line, name.size() + 1);
        return {verb, cut(after(rest, rest.find_first_not_of(' ')), ' ').before};
    }
    return {other, {}};
}

void complete(Delivery& delivery) {
    for (const Direction direction : both_directions) delivery.advance(direction, message_complete);
}

bool is_complete(const Delivery& delivery) {
    return delivery.progress.to_server == message_complete;
}

class SmtpParser final : public Parser {
public:
    // A session that goes on has had its greeting (RFC 3207, section 4.2).
    SmtpParser(Memory& memory, const Settings& settings, const Connection& connection)
        : settings_{settings},
          unanswered_{&memory},
          greeted_{connection.previous_protocol == "smtp"} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (direction == to_client) return parse_replies(conversation, bytes);
        const Parsed parsed = parse_requests(conversation, bytes);
        delivery_size_ += parsed.used;
        // Rules that read both a file and raw content see the mail around the file's first window.
        if (const Body::Settings& content = settings_.files.content; content.wanted)
            conversation.requests.look_back.to_server =
                static_cast<std::uint32_t>(std::min<std::uint64_t>(
                    {delivery_size_, std::uint64_t{3} * content.minimal_inspect_size, UINT32_MAX}));
        return parsed;
    }

    void finish(Conversation& conversation, Direction direction, Bytes /*unused*/) override {
        Delivery* delivery = direction == to_server ? current(conversation) : nullptr;
        if (delivery != nullptr && mime_) mime_->finish(*delivery, false);
    }

private:
    // What the client is sending.
    enum class Mode : std::uint8_t { commands, data, chunk };

    Delivery* current(Conversation& conversation) const {
        return conversation.opened() == 0 ? nullptr
                                          : conversation.find<Delivery>(conversation.opened() - 1);
    }

    Parsed parse_requests(Conversation& conversation, Bytes bytes) {
        std::size_t used = 0;
        while (used < bytes.size()) {
            const Bytes rest = after(bytes, used);
            if (mode_ == Mode::chunk) {
                used += read_chunk(conversation, rest);
            } else if (mode_ == Mode::data) {
                const std::size_t size = read_data(conversation, rest);
                if (size == 0) return {used, rest.size() + 1};
                used += size;
            } else {
                const auto line = next_line(conversation, to_server, rest, "command_line");
                if (!line) return lines_.to_server.wait(used);
                used += line->used;
                if (!read_command(conversation, *line, after(bytes, used)))
                    return Parsed::failure();
            }
        }
        return {used};
    }

    Parsed parse_replies(Conversation& conversation, Bytes bytes) {
        std::size_t used = 0;
        while (used < bytes.size() && !conversation.requests.switch_protocol) {
            const auto line =
                next_line(conversation, to_client, after(bytes, used), "response_line");
            if (!line) return lines_.to_client.wait(used);
            used += line->used;
            if (!line->text.empty() && !read_reply(conversation, *line)) return Parsed::failure();
        }
        return {used};
    }

    // Marks the line's frame too, from its first byte on.
    std::optional<LineReader::Line> next_line(Conversation& conversation, Direction direction,
                                              Bytes bytes, FrameName frame) {
        LineReader& reader = lines_[direction];
        const auto line = reader.next(bytes, longest_line);
        if (line && line->cut) conversation.hit(Limit{"line_length"});
        const Bytes from = after(bytes, reader.passed_over());
        if (!from.empty()) conversation.frames.begin(frame, from, std::nullopt);
        if (line) conversation.frames.end(frame, after(bytes, line->used));
        return line;
    }

    // Null if there are too many.
    Delivery* delivery_for(Conversation& conversation, Verb verb) {
        Delivery* delivery = current(conversation);
        if (delivery != nullptr) {
            if (verb == Verb::rset || verb == Verb::quit) return delivery;
            // A client that pipelines starts anew without waiting for RSET's reply.
            if (reset_pending_) complete(*delivery);
            if (!is_complete(*delivery)) return delivery;
        }
        if (conversation.transactions.size() > settings_.most_transactions) {
            conversation.hit(Limit{"max_tx"});
            return nullptr;
        }
        delivery = &conversation.open<Delivery>();
        if (helo_) delivery->helo.emplace(conversation.memory(), helo_->view());
        mime_.reset();
        delivery_size_ = 0;
        reset_pending_ = has_mail_ = false;
        return delivery;
    }

    bool read_command(Conversation& conversation, const LineReader::Line& line, Bytes rest) {
        auto [verb, argument] = read_verb(line.text);
        // After a mail has ended there is nothing to reset.
        if (verb == Verb::rset && conversation.opened() > 0 && current(conversation) == nullptr) {
            conversation.requests.inspect_stream.to_server = true;
            return await_reply(conversation.limits_hit, Verb::other);
        }
        Delivery* delivery = delivery_for(conversation, verb);
        if (delivery == nullptr) return false;
        conversation.frames.assign(FrameName{"command_line"}, delivery->id);
        conversation.frames.end(FrameName{"data"}, line.text);  // if DATA was rejected
        conversation.requests.inspect_stream.to_server = true;
        if (!greeted_) delivery->raise("NO_SERVER_WELCOME_MESSAGE");
        if (line.cut) delivery->raise("TRUNCATED_LINE");
        if (std::exchange(chunk_ended_in_line_, false) && verb == Verb::other)
            delivery->raise("BDAT_CHUNK_LEN_EXCEEDED");

        // A later hello does what RSET does (RFC 5321, 4.1.4).
        if (verb == Verb::hello && helo_) {
            delivery->raise("DUPLICATE_FIELDS");
            verb = delivery->sender ? Verb::rset : Verb::other;
        }

        Memory& memory = conversation.memory();
        if (verb == Verb::mail && delivery->sender) {
            delivery->raise("DUPLICATE_FIELDS");
        } else if (verb == Verb::hello) {
            helo_.emplace(memory, argument);
            delivery->helo.emplace(memory, argument);
        } else if (verb == Verb::mail) {
            delivery->sender.emplace(memory, argument);
        } else if (verb == Verb::rcpt) {
            delivery->add_to(delivery->recipients, argument);
        } else if (verb == Verb::rset) {
            reset_pending_ = true;
        } else if (verb == Verb::data) {
            if (has_mail_) delivery->raise("UNPARSABLE_CONTENT");
            start_mail(conversation, *delivery);
            conversation.frames.begin(FrameName{"data"}, rest, std::nullopt, delivery->id);
            awaits_go_ahead_ = !server_pipelines_;
            if (server_pipelines_) start_data();
        } else if (verb == Verb::bdat &&
                   !start_chunk(conversation, *delivery, argument, line.text)) {
            return false;
        }
        return await_reply(*delivery, verb);
    }

    bool await_reply(Delivery& delivery, Verb verb) {
        // RFC 2920, 3.1 and RFC 3207, 4.2: nothing may be pipelined behind these two.
        if (!unanswered_.empty() &&
            (unanswered_.back() == Verb::data || unanswered_.back() == Verb::starttls))
            delivery.raise("INVALID_PIPELINED_SEQUENCE");
        return await_reply(*delivery.notes.limits_hit, verb);
    }

    bool await_reply(LimitsHit& limits, Verb verb) {
        unanswered_.push_back(verb);
        if (unanswered_.size() > most_unanswered) limits.add(Limit{"unanswered_commands"});
        return unanswered_.size() <= most_unanswered;
    }

    void start_mail(Conversation& conversation, Delivery& delivery) {
        if (std::exchange(has_mail_, true)) return;
        Memory& memory = conversation.memory();
        if (settings_.raw_extraction) delivery.open_file(to_server, "rawmsg", settings_.files);
        if (!settings_.decode_mime) return;
        delivery.mail.emplace(memory);
        mime_ = make_owned<MimeReader>(memory, memory, settings_);
    }

    void start_data() {
        mode_ = Mode::data;
        at_line_start_ = true;
    }

    // RFC 3030, 2
    bool start_chunk(Conversation& conversation, Delivery& delivery, Bytes size, Bytes line) {
        const auto parsed = parse_integer<std::uint32_t>(size);
        if (!parsed) return false;
        start_mail(conversation, delivery);
        chunk_left_ = *parsed;
        chunk_is_last_ = equals_nocase(last(trim(line), 5), " last");
        read_chunk(conversation, {});
        return true;
    }

    std::size_t read_chunk(Conversation& conversation, Bytes bytes) {
        const Bytes part = first(bytes, chunk_left_);
        write_mail(conversation, part);
        chunk_left_ -= part.size();
        chunk_ended_in_line_ = !part.empty() && !part.ends_with('\n');
        mode_ = chunk_left_ > 0 ? Mode::chunk : Mode::commands;
        if (chunk_left_ == 0 && chunk_is_last_) end_mail(conversation);
        return part.size();
    }

    // Uses bytes up to the next line that starts with a dot, or none if it takes more to tell
    // whether this one ends the mail (RFC 5321, 4.1.1.4).
    std::size_t read_data(Conversation& conversation, Bytes bytes) {
        if (at_line_start_ && (bytes == "." || bytes == ".\r")) return 0;
        if (Bytes rest = bytes;
            at_line_start_ && (consume(rest, ".\r\n") || consume(rest, ".\n"))) {
            conversation.frames.end(FrameName{"data"}, rest);
            mode_ = Mode::commands;
            if (Delivery* delivery = end_mail(conversation)) await_reply(*delivery, Verb::other);
            return bytes.size() - rest.size();
        }
        // Suricata leaves in the dot that the sender has added (RFC 5321, 4.5.2).
        if (at_line_start_ && bytes.starts_with('.') && settings_.files.needs.whole) {
            at_line_start_ = false;
            return 1;
        }
        const std::size_t end = bytes.find("\n.");
        const Bytes part = end == Bytes::npos ? bytes : first(bytes, end + 1);
        write_mail(conversation, part);
        at_line_start_ = part.ends_with('\n');
        return part.size();
    }

    void write_mail(Conversation& conversation, Bytes bytes) {
        Delivery* delivery = current(conversation);
        if (delivery == nullptr) return;
        if (!mime_) {
            if (!delivery->files.empty()) delivery->files.back()->append(bytes);
            return;
        }
        const std::size_t due = files_due(*delivery);
        mime_->write(*delivery, bytes);
        if (files_due(*delivery) != due) conversation.requests.inspect_stream.to_server = true;
    }

    // Goes up when a file reaches its minimal inspect size, and when it ends.
    std::size_t files_due(const Delivery& delivery) const {
        if (delivery.files.empty()) return 0;
        const File& file = *delivery.files.back();
        const std::size_t all = 2 * delivery.files.size();
        if (file.closed()) return all;
        return all - (file.size() >= settings_.files.content.minimal_inspect_size ? 1 : 2);
    }

    Delivery* end_mail(Conversation& conversation) {
        Delivery* delivery = current(conversation);
        if (delivery != nullptr) {
            if (mime_) mime_->finish(*delivery, true);
            if (!delivery->files.empty()) delivery->files.back()->close();
            complete(*delivery);
        }
        mime_.reset();
        return delivery;
    }

    bool read_reply(Conversation& conversation, const LineReader::Line& line) {
        Delivery* delivery = current(conversation);
        const auto raise = [&](Named<event_names> event) {
            // How long a delivery stays after its record depends on its files, so from then on it
            // takes events only for rules.
            if (delivery != nullptr && (!is_complete(*delivery) || settings_.rules_test_events))
                delivery->raise(event);
        };
        if (delivery != nullptr)
            conversation.frames.assign(FrameName{"response_line"}, delivery->id);
        const unsigned code = parse_integer<unsigned>(first(line.text, 3)).value_or(0);
        if (line.cut) raise("TRUNCATED_LINE");
        if (!std::ranges::binary_search(reply_codes, code)) {
            raise("INVALID_REPLY");
            return line.cut;  // an overlong line is passed over, whatever it holds
        }
        const bool is_last_line = !after(line.text, 3).starts_with('-');
        if (unanswered_.empty()) {
            if (!greeted_ && code != 220) raise("INVALID_REPLY");
            greeted_ = greeted_ || is_last_line;
            return true;
        }
        conversation.requests.inspect_stream.to_client = true;
        if (code == 250 && equals_nocase(after(line.text, 4), "pipelining"))
            server_pipelines_ = true;
        if (!is_last_line) return true;

        const Verb verb = take_unanswered();
        if (verb == Verb::starttls && code == 220) {
            conversation.requests.switch_protocol = {.expected = "tls", .port = tls_port};
            if (delivery != nullptr) complete(*delivery);
        } else if (verb == Verb::starttls) {
            raise("TLS_REJECTED");
        } else if (verb == Verb::data && code == 354) {
            if (std::exchange(awaits_go_ahead_, false)) start_data();
        } else if (verb == Verb::data) {
            raise("DATA_COMMAND_REJECTED");
            if (mode_ == Mode::data) mode_ = Mode::commands;
        } else if (verb == Verb::rset && std::exchange(reset_pending_, false) && code == 250 &&
                   delivery != nullptr) {
            complete(*delivery);
        }
        return true;
    }

    Verb take_unanswered() {
        const Verb verb = unanswered_[answered_++];
        if (2 * answered_ >= unanswered_.size()) {
            unanswered_.erase(unanswered_.begin(),
                              unanswered_.begin() + static_cast<std::ptrdiff_t>(answered_));
            answered_ = 0;
        }
        return verb;
    }

    const Settings& settings_;
    PerDirection<LineReader> lines_;
    PoolVector<Verb> unanswered_;
    std::size_t answered_ = 0;  // at the front of `unanswered_`, to be erased together
    std::optional<ByteBuffer> helo_;
    bool greeted_;
    bool server_pipelines_ = false;

    // Of the latest delivery.
    Owned<MimeReader> mime_;
    std::uint64_t delivery_size_ = 0;
    std::size_t chunk_left_ = 0;
    Mode mode_ = Mode::commands;
    bool has_mail_ = false;
    bool awaits_go_ahead_ = false;  // DATA's 354
    bool at_line_start_ = true;
    bool chunk_is_last_ = false;
    bool chunk_ended_in_line_ = false;
    bool reset_pending_ = false;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    return [settings = read_settings(section, demand)](
               Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<SmtpParser>(memory, memory, settings, connection);
    };
}

}  // namespace hornbill::smtp
