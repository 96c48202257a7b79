#include "codec/ber.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/encoding.h"

namespace hornbill::ber {
namespace {

TEST(BerReader, ReadsIntegersThatFit) {
    const std::vector<std::pair<const char*, std::optional<std::int64_t>>> cases{
        {"02017f", 127},
        {"020180", -128},
        {"02020080", 128},
        {"0202ff7f", -129},
        {"020a00000000000000000005", 5},
        {"02088000000000000000", INT64_MIN},
        {"0209008000000000000000", std::nullopt},
        {"0200", std::nullopt},
        {"040105", std::nullopt},
    };
    for (const auto& [hex, expected] : cases) {
        const std::string bytes = *decode_hex(hex);
        Reader in{bytes};
        const std::int64_t value = in.take_integer();
        EXPECT_EQ(in.failed() ? std::nullopt : std::optional{value}, expected) << hex;
    }
}

TEST(BerReader, TakesOverTheFaultOfANestedElement) {
    const std::string bytes = *decode_hex("30060201010201ff020102");
    Reader in{bytes};
    std::vector<std::uint32_t> numbers;
    in.each_within(sequence, [&](Reader& items) { numbers.push_back(items.take_unsigned()); });
    EXPECT_EQ(numbers, (std::vector<std::uint32_t>{1, 0}));
    EXPECT_EQ(in.fault(), Fault::malformed);
    EXPECT_FALSE(in.next_is(integer));
}

TEST(BerHeader, HasNoTagThatGoesOnForEver) {
    for (const char digit : {'\x80', '\x81'}) {
        const std::string bytes = '\x1f' + std::string(100, digit);
        Cursor in{bytes};
        EXPECT_FALSE(read_header(in));
        EXPECT_FALSE(in.overrun());
    }
}

}  // namespace
}  // namespace hornbill::ber
