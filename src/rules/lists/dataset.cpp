#include "rules/lists/dataset.h"

#include <jansson.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/address.h"
#include "base/encoding.h"
#include "base/file.h"
#include "codec/base64.h"
#include "rules/arguments.h"
#include "rules/settings.h"

namespace hornbill {
namespace {

constexpr std::uint64_t bytes_per_entry = 96;  // besides the value itself

using Json = std::unique_ptr<json_t, void (*)(json_t*)>;

Json parse_json(std::string_view text, json_error_t* error = nullptr) {
    return {json_loadb(text.data(), text.size(), 0, error), json_decref};
}

json_t* json_at(json_t* json, std::string_view path) {
    for (const std::string_view key : split(path, '.'))
        json = json_object_get(json, std::string{key}.c_str());
    return json;
}

void append_value_as_text(ByteBuffer& out, DatasetSpec::Type type, Bytes value) {
    using enum DatasetSpec::Type;
    if (type == string) {
        append_base64(out, value);
    } else if (type == md5 || type == sha256) {
        append_hex(out, value);
    } else {
        Cursor in{value};
        append_address(out, value.size() == 4 ? Address::read_v4(in) : Address::read_v6(in));
    }
}

}  // namespace

std::string compact_json(const json_t* json) {
    constexpr std::size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII;
    std::string text(json_dumpb(json, nullptr, 0, flags), '\0');
    json_dumpb(json, text.data(), text.size(), flags);
    return text;
}

DatasetSpec::Type DatasetSpec::type_named(std::string_view name) {
    std::vector<std::string_view> allowed;
    for (const auto& [text, type] : types) {
        if (equals_nocase(name, text)) return type;
        allowed.push_back(text);
    }
    refuse_word(name, allowed);
}

Dataset::Dataset(DatasetSpec declared, FileReader& files, Warnings& warnings)
    : spec{std::move(declared)} {
    if (spec.load.empty() || (spec.may_be_missing && !std::filesystem::exists(spec.load))) return;
    if (spec.format == DatasetSpec::Format::json || spec.format == DatasetSpec::Format::ndjson) {
        load_json(files, warnings);
    } else {
        load_lines(files, warnings);
    }
}

bool Dataset::can_hold(Bytes value) const {
    using enum DatasetSpec::Type;
    if (spec.type == string) return true;
    if (value.size() == 4) return spec.type == ipv4 || spec.type == ip;
    return value.size() == 16 ? spec.type == md5 || spec.type == ip
                              : value.size() == 32 && spec.type == sha256;
}

// An IPv4 address mapped into IPv6 is that IPv4 address.
Bytes Dataset::canonical(Bytes value) const {
    constexpr Bytes mapped{"\0\0\0\0\0\0\0\0\0\0\xff\xff", 12};
    return spec.type == DatasetSpec::Type::ip && value.starts_with(mapped)
               ? after(value, mapped.size())
               : value;
}

const Dataset::Entry* Dataset::find(Bytes value) const {
    const auto found = entries_.find(canonical(value));
    return found == entries_.end() ? nullptr : &found->second;
}

Dataset::Insertion Dataset::insert(Bytes value, Entry entry) {
    if (!can_hold(value) || find(value) != nullptr) return Insertion::not_added;
    value = canonical(value);
    if (bytes_ + value.size() + bytes_per_entry > spec.memcap) return Insertion::full;
    bytes_ += value.size() + bytes_per_entry;
    entries_.emplace(value, std::move(entry));
    return Insertion::added;
}

bool Dataset::erase(Bytes value) {
    const auto found = entries_.find(canonical(value));
    if (found == entries_.end()) return false;
    bytes_ -= found->first.size() + bytes_per_entry;
    entries_.erase(found);
    return true;
}

Dataset::Outcome Dataset::use(Use use, Bytes value) {
    if (use == Use::find) return {.entry = find(value)};
    if (use == Use::erase) return {.has_changed = erase(value)};
    const Insertion insertion = insert(value);
    return {.has_changed = insertion == Insertion::added, .is_full = insertion == Insertion::full};
}

void Dataset::clear() {
    entries_.clear();
    bytes_ = 0;
}

bool Dataset::has_plain_strings() const {
    return spec.type == DatasetSpec::Type::string && !spec.value_key.empty();
}

std::string_view Dataset::expected_value() const {
    return has_plain_strings() ? "a string" : encoding();
}

std::string_view Dataset::encoding() const {
    switch (spec.type.value_or(DatasetSpec::Type::string)) {
        using enum DatasetSpec::Type;
        case md5: return "an MD5 digest in hexadecimal";
        case sha256: return "a SHA-256 digest in hexadecimal";
        case ipv4: return "an IPv4 address";
        case ip: return "an IP address";
        default: return "a string in base64";
    }
}

std::optional<std::string> Dataset::decode(std::string_view text) const {
    using enum DatasetSpec::Type;
    std::optional<std::string> value;
    if (spec.type == string) {
        value = decode_base64(text);
    } else if (spec.type == md5 || spec.type == sha256) {
        value = decode_hex(text);
    } else if (const auto address = parse_address(text)) {
        ByteBuffer bytes;
        append_address_bytes(bytes, *address);
        value = bytes.view();
    }
    return value && can_hold(*value) ? value : std::nullopt;
}

bool Dataset::load_value(std::string_view text, Entry entry) {
    const std::optional<std::string> value = has_plain_strings() ? std::string{text} : decode(text);
    if (value && insert(*value, std::move(entry)) == Insertion::full)
        throw Error{"{} is over the set's memcap of {} bytes", spec.load, spec.memcap};
    return value.has_value();
}

// A file of reputations may serve `dataset` too, so the first good line decides for the rest.
bool Dataset::load_line(std::string_view line) {
    const auto [value, number, has_number] = cut(line, ',');
    const auto reputation = parse_integer<std::uint16_t>(has_number ? trim(number) : "0");
    if (has_number != has_reputations_.value_or(has_number) || !reputation ||
        !load_value(trim(value), {*reputation, {}}))
        return false;
    has_reputations_ = has_number;
    return true;
}

void Dataset::load_lines(FileReader& files, Warnings& warnings) {
    if (spec.format == DatasetSpec::Format::reputation) has_reputations_ = true;
    std::error_code absent;
    const bool is_replaced = std::filesystem::equivalent(spec.load, spec.save, absent);
    ListReview review{spec.load,
                      fmt::format("{}{}", expected_value(),
                                  has_reputations_ ? ", a comma and a number up to 65535" : ""),
                      warnings};
    review.read_lines(files, [&](std::string_view line) {
        if (load_line(line)) return true;
        has_bad_lines = true;
        if (is_replaced) unread_lines_.append(line).push_back('\n');
        return false;
    });
    if (!is_replaced) review.require_entries();
}

void Dataset::load_json(FileReader& files, Warnings& warnings) {
    const auto load_item = [&](json_t* item) {
        const char* found = json_string_value(json_at(item, spec.value_key));
        if (found == nullptr) return false;
        const std::string value = found;
        if (spec.remove_key) {
            const std::size_t dot = spec.value_key.rfind('.');
            json_t* parent =
                dot == std::string::npos ? item : json_at(item, spec.value_key.substr(0, dot));
            json_object_del(parent, spec.value_key.substr(dot + 1).c_str());
        }
        return load_value(value, {0, compact_json(item)});
    };
    ListReview review{
        spec.load, fmt::format("JSON with {} as '{}'", expected_value(), spec.value_key), warnings};
    if (spec.format == DatasetSpec::Format::ndjson) {
        review.read_lines(files,
                          [&](std::string_view line) { return load_item(parse_json(line).get()); });
    } else {
        json_error_t error{};  // whose text would quote the file
        const Json document = parse_json(read_list_text(files, spec.load), &error);
        if (!document)
            throw Error{"{}:{}: invalid JSON at column {}", spec.load, error.line, error.column};
        const json_t* items = json_at(document.get(), spec.array_key);
        if (!json_is_array(items))
            throw Error{"{} has no array where array_key ('{}') points", spec.load, spec.array_key};
        for (std::size_t i = 0; i < json_array_size(items); ++i)
            review.note(load_item(json_array_get(items, i)), "item", i + 1);
    }
    review.require_entries();
}

std::string Dataset::text() const {
    std::vector<Bytes> values;
    for (const auto& [value, entry] : entries_) values.emplace_back(value);
    std::ranges::sort(values);
    ByteBuffer text;
    for (const Bytes value : values) {
        append_value_as_text(text, spec.type.value_or(DatasetSpec::Type::string), value);
        if (has_reputations_.value_or(false))
            text.append(fmt::format(",{}", find(value)->reputation));
        text.append('\n');
    }
    text.append(unread_lines_);
    return std::string{text.view()};
}

void Dataset::write(Bytes text) const {
    std::error_code ignored;  // writing the file reports it
    std::filesystem::create_directories(std::filesystem::path{spec.save}.parent_path(), ignored);
    replace_file(spec.save, text);
}

Datasets::Datasets(const RuleSettings& settings, FileReader& files, Warnings& warnings,
                   const Datasets* predecessor)
    : settings_{settings}, files_{files}, warnings_{warnings} {
    if (predecessor != nullptr) {
        inherited_ = predecessor->inherited_;
        for (const auto& [name, set] : predecessor->sets_) {
            const bool mirrors_file = !set->spec.load.empty() && set->spec.save.empty();
            if (set->written_by_rules || (set->was_edited && !mirrors_file)) inherited_[name] = set;
        }
    }
    const auto path = [&](const std::string& file) {
        return file.empty() ? "" : (std::filesystem::path{settings.data_directory} / file).string();
    };
    for (const auto& [name, set] : settings.sets) try {
            DatasetSpec spec;
            spec.type = set.type;
            spec.may_be_missing = !set.state.empty();
            spec.load = path(spec.may_be_missing ? set.state : set.load);
            spec.save = path(spec.may_be_missing ? set.state : set.save);
            spec.memcap = set.memcap;
            declare(name, std::move(spec));
        } catch (const Error& error) {
            throw Error{"datasets.{}: {}", name, error.what()};
        }
}

Dataset& Datasets::declare(std::string_view name, DatasetSpec spec) {
    const auto found = sets_.find(name);
    if (found == sets_.end()) {
        if (!spec.type) throw Error{"the set '{}' is not declared; give its type", name};
        if (spec.memcap == 0) spec.memcap = settings_.set_memcap;
        const auto earlier = inherited_.extract(std::string{name});
        const bool lasts =
            earlier && earlier.mapped()->spec.type == spec.type &&
            earlier.mapped()->spec.save == spec.save &&
            (earlier.mapped()->written_by_rules || earlier.mapped()->spec.load == spec.load);
        return *sets_
                    .emplace(name,
                             lasts ? earlier.mapped()
                                   : std::make_shared<Dataset>(std::move(spec), files_, warnings_))
                    .first->second;
    }
    const DatasetSpec& known = found->second->spec;
    const auto same_file = [](const std::string& asked, const std::string& declared) {
        return asked.empty() || std::filesystem::path{asked}.lexically_normal() ==
                                    std::filesystem::path{declared}.lexically_normal();
    };
    if ((spec.type && spec.type != known.type) || !same_file(spec.load, known.load) ||
        !same_file(spec.save, known.save) || (!spec.load.empty() && spec.format != known.format))
        throw Error{"the set '{}' is already declared with another type, format or file", name};
    return *found->second;
}

std::string Datasets::path_for_writing(std::string_view name) const {
    if (!settings_.rules_may_write)
        throw Error{"rules may not write files: datasets.rules.allow-write is off"};
    const std::filesystem::path path{name};
    const bool escapes =
        path.is_absolute() || std::find(path.begin(), path.end(), "..") != path.end();
    if (escapes && !settings_.rules_may_write_anywhere)
        throw Error{
            "'{}' leaves the data directory, which needs datasets.rules.allow-absolute-filenames",
            name};
    return std::filesystem::path{settings_.data_directory} / path;
}

std::string Datasets::path_for_reading(std::string_view name,
                                       std::string_view rule_directory) const {
    const auto beside_rule = std::filesystem::path{rule_directory} / name;
    const auto in_data = std::filesystem::path{settings_.data_directory} / name;
    return files_.exists(beside_rule) || !files_.exists(in_data) ? beside_rule : in_data;
}

bool Datasets::have_bad_lines() const {
    return std::ranges::any_of(sets_,
                               [](const auto& named) { return named.second->has_bad_lines; });
}

Dataset* Datasets::find(std::string_view name) const {
    const auto found = sets_.find(name);
    return found == sets_.end() ? nullptr : found->second.get();
}

std::vector<const Dataset*> Datasets::all() const {
    std::vector<const Dataset*> all;
    for (const Sets* sets : {&inherited_, &sets_})
        for (const auto& [name, set] : *sets) all.push_back(set.get());
    return all;
}

// One that cannot be written does not cost the others.
void Datasets::save(const std::function<void(const Dataset&)>& save_one) const {
    std::exception_ptr failure;
    for (const Dataset* set : all()) try {
            if (set->spec.save.empty()) continue;
            save_one ? save_one(*set) : set->write(set->text());
        } catch (const std::exception&) {
            if (!failure) failure = std::current_exception();
        }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace hornbill
