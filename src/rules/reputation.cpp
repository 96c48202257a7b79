#include "rules/reputation.h"

#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "inspect/comparison.h"

namespace hornbill {
namespace {

template <typename Handle>
void for_each_row(const std::string& path, Handle handle) {
    const std::string text = read_text_file(path, std::size_t{1} << 30U);
    for (const Line& line : content_lines(text)) {
        try {
            const std::vector<std::string_view> columns = split(line.text, ',');
            if (columns.size() < 2) throw Error{"expected values with commas between them"};
            handle(columns);
        } catch (const Error& error) {
            throw Error{"{}:{}: {}", path, line.number, error.what()};
        }
    }
}

}  // namespace

void Scores::add(std::string_view network, std::uint8_t score) {
    const auto [base, length, has_length] = cut(network, '/');
    const auto address = parse_address(base);
    if (!address) throw Error{"'{}' is not an IP address", base};
    const unsigned bits = address->version == 4 ? 32 : 128;
    const unsigned host_bits =
        has_length ? bits - static_cast<unsigned>(parse_number(length, bits)) : 0;
    networks_[host_bits][address->with_low_bits(host_bits, false)] = score;
}

std::optional<std::uint8_t> Scores::of(const Address& address) const {
    for (const auto& [host_bits, scores] : networks_)
        if (const auto found = scores.find(address.with_low_bits(host_bits, false));
            found != scores.end())
            return found->second;
    return std::nullopt;
}

Reputation::Reputation(const Setting& config) {
    if (!config["reputation-categories-file"].has_value()) return;
    for_each_row(config["reputation-categories-file"].text(), [&](const auto& columns) {
        scores_[numbers_[std::string{columns[1]}] = parse_number(columns[0], UINT8_MAX)];
    });
    for (const std::string& name : config["reputation-files"].texts())
        for_each_row(std::filesystem::path{config["default-reputation-path"].text()} / name,
                     [&](const auto& columns) {
                         if (columns[0] == "ip") return;  // the heading
                         if (columns.size() != 3) throw Error{"expected ADDRESS,CATEGORY,SCORE"};
                         scores_[parse_number(columns[1], UINT8_MAX)].add(
                             columns[0], static_cast<std::uint8_t>(parse_number(columns[2], 127)));
                     });
}

const Scores& Reputation::category(std::string_view name) const {
    const auto found = numbers_.find(name);
    if (found == numbers_.end())
        throw Error{"reputation-categories-file has no category '{}'", name};
    return scores_.at(found->second);
}

}  // namespace hornbill
