#include "engine/key_feed.h"

#include <array>
#include <filesystem>
#include <utility>

#include "app/tls/parser.h"
#include "base/error.h"
#include "capture/file/directory.h"
#include "capture/file/framing.h"
#include "capture/file/input.h"
#include "capture/file/secrets.h"

namespace hornbill {
namespace {

constexpr std::size_t key_log_block_size = std::size_t{64} << 10U;

void warn_of_bad_lines(const std::string& path, const KeyLogReader& reader, Messages& messages) {
    messages.warning(
        "{}: line {} is not a secret in the SSLKEYLOGFILE format, and is passed over{}", path,
        reader.first_bad_line(),
        reader.bad_lines() > 1 ? fmt::format(" with {} more", reader.bad_lines() - 1) : "");
}

// Whether it is compressed or a capture, and so not what a program appends its secrets to.
bool is_packed(const std::string& path) {
    if (!can_read_again(path)) return false;
    const std::unique_ptr<Input> input = open_input(path);
    std::array<char, capture_header_size> start{};
    return input->is_compressed() || recognize_pcapng({start.data(), input->read(start)});
}

}  // namespace

std::vector<std::string> key_logs_of(const Settings& settings) {
    const ProtocolList::Entry* entry = settings.protocols.find("tls");
    if (entry == nullptr) return {};
    std::vector<std::string> paths = tls::setting_rows.read(entry->section).key_logs;
    if (!paths.empty() && !(entry->enabled() && entry->parsed))
        throw Error{"a key log is of no use unless app-layer.protocols.tls.enabled is yes"};
    return paths;
}

void load_key_log(const std::string& path, KeyStore& keys, Messages& messages) {
    const std::unique_ptr<Input> input = open_input(path);
    std::vector<char> block(key_log_block_size);
    KeyLogReader reader;
    std::size_t size = input->read(block);
    if (recognize_pcapng({block.data(), size}) && can_read_again(path)) {
        keys.add(reader.read(secrets_in(path)));
    } else {
        for (; size > 0; size = input->read(block)) keys.add(reader.read({block.data(), size}));
    }
    keys.add(reader.read("\n"));
    if (reader.secrets() == 0 && reader.bad_lines() > 1)
        throw Error{
            "{} is not a key log: no line is like CLIENT_RANDOM or CLIENT_TRAFFIC_SECRET_0 with "
            "two hexadecimal numbers; set SSLKEYLOGFILE to have a program write one",
            path};
    if (!input->damage().empty()) messages.warning("{} is damaged: {}", path, input->damage());
    if (reader.bad_lines() > 0) warn_of_bad_lines(path, reader, messages);
    if (reader.secrets() == 0) messages.warning("{} holds no TLS secret", path);
}

KeyFeed::KeyFeed(const std::vector<std::string>& paths, bool follows, const KeyStore* known,
                 Messages& messages)
    : keys_{known}, messages_{messages} {
    for (const std::string& path : paths) {
        if (!follows || is_packed(path)) {
            load_key_log(path, keys_, messages);
            continue;
        }
        std::error_code is_absent;
        if (!std::filesystem::exists(path, is_absent)) {
            messages.warning("the key log {} is not there yet; it is read once it is", path);
        } else if (!FileVersion::of(path)) {
            throw Error{"the key log {} cannot be followed: it is not a regular file", path};
        }
        buffer_.resize(key_log_block_size);
        catch_up(logs_.emplace_back(FollowedLog{path}));
    }
    if (!logs_.empty()) keys_.expect_more(0);
}

void KeyFeed::take(const Batch& batch) {
    if (const Block& block = batch.block; !block.secrets.empty()) {
        if (!block.has_all_secrets) keys_.expect_more(batch.first_serial);
        keys_.add(block.secrets, batch.first_serial);
    }
    if (logs_.empty()) return;
    // Another reader's round will do only if it has begun since these packets came.
    const std::uint64_t earlier_rounds = rounds_;
    const std::scoped_lock lock{mutex_};
    if (rounds_ != earlier_rounds) return;
    ++rounds_;
    for (FollowedLog& log : logs_) {
        try {
            catch_up(log);
            log.complaint.clear();
        } catch (const Error& error) {
            if (std::exchange(log.complaint, error.what()) != error.what())
                messages_.warning("{}; its new secrets are missed until that is mended",
                                  error.what());
        }
    }
}

void KeyFeed::catch_up(FollowedLog& log) {
    for (Tail& tail : log.tails) read(tail);
    const std::optional<FileVersion> version = FileVersion::of(log.path);
    if (!version || (!log.tails.empty() && log.tails.front().inode == version->inode)) return;
    log.tails.push_front({OpenFile{log.path, OpenFile::Mode::read}, version->inode});
    if (log.tails.size() > 2) log.tails.pop_back();
    read(log.tails.front());
}

void KeyFeed::read(Tail& tail) {
    constexpr std::size_t overlap = 256;
    const bool has_warned = tail.reader.bad_lines() > 0;
    for (bool has_more = true; has_more;) {
        const std::size_t size = tail.file.read_at(tail.offset - tail.latest.size(), buffer_);
        const Bytes bytes{buffer_.data(), size};
        if (!bytes.starts_with(tail.latest)) {
            tail.offset = 0;
            tail.latest.clear();
            tail.reader = {};
            continue;
        }
        const Bytes news = after(bytes, tail.latest.size());
        if (news.empty()) break;
        keys_.add(tail.reader.read(news));
        has_more = size == buffer_.size();
        if (!has_more) keys_.add(tail.reader.peek());
        tail.offset += news.size();
        tail.latest = last(bytes, overlap);
    }
    if (!has_warned && tail.reader.bad_lines() > 0)
        warn_of_bad_lines(tail.file.path(), tail.reader, messages_);
}

void KeyFeed::report(Stats& stats) const {
    stats.add("decryption.secrets", keys_.size());
    stats.add("decryption.forgotten_secrets", keys_.forgotten());
}

}  // namespace hornbill
