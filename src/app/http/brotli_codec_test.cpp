#include "app/http/brotli_codec.h"

#include <brotli/encode.h>
#include <gtest/gtest.h>

#include <random>

namespace hornbill::http {
namespace {

constexpr std::size_t kibibyte = 1024, mebibyte = 1024 * kibibyte;

std::string brotli_of(const std::string& text, int window_bits) {
    std::string out(BrotliEncoderMaxCompressedSize(text.size()), '\0');
    std::size_t size = out.size();
    EXPECT_TRUE(BrotliEncoderCompress(5, window_bits, BROTLI_MODE_GENERIC, text.size(),
                                      as_octets(text.data()), &size, as_octets(out.data())));
    out.resize(size);
    return out;
}

std::string noise(std::size_t size) {
    std::mt19937_64 dice{size};
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(dice());
    return bytes;
}

struct BrotliRun {
    // Gives up, as the callers do, once there is more output than `enough`.
    explicit BrotliRun(Bytes stream, std::size_t segment = SIZE_MAX,
                       std::size_t enough = SIZE_MAX) {
        BrotliCodec codec{memory};
        ByteBuffer output;
        while (!stream.empty() && status == Codec::Status::needs_input) {
            Bytes input = first(stream, segment);
            stream.remove_prefix(input.size());
            status = Codec::Status::full;
            while (status == Codec::Status::full && output.size() <= enough)
                status = codec.decode(input, output, 8192);
        }
        text = output.view();
    }

    CountedMemory memory;
    Codec::Status status = Codec::Status::needs_input;
    std::string text;
};

TEST(Brotli, ADeclaredWindowIsNotAllocated) {
    const BrotliRun run{"\xcf\xff\xff\xffhello"};  // a window and a stored block of 16 MiB
    EXPECT_EQ(run.text, "hello");
    EXPECT_EQ(run.status, Codec::Status::needs_input);
    EXPECT_LT(run.memory.peak(), 300 * kibibyte);
}

TEST(Brotli, ACorruptStreamDoesNotGetItsWindow) {
    // A block of 16 MiB that begins by copying two bytes, from before the start.
    const BrotliRun run{Bytes{"\xcf\xff\xff\x7f\0\x20\0\x02\x80\0\0\0\0", 13}};
    EXPECT_EQ(run.status, Codec::Status::corrupt);
    EXPECT_GT(run.memory.peak(), 256 * kibibyte);
    EXPECT_LT(run.memory.peak(), 2 * mebibyte);
}

TEST(Brotli, ABombIsNotDecodedFarAhead) {
    const BrotliRun run{brotli_of(std::string(16 * mebibyte, 'a'), 24), SIZE_MAX, 100 * kibibyte};
    EXPECT_EQ(run.status, Codec::Status::full);
    EXPECT_LT(run.memory.peak(), 300 * kibibyte);
}

TEST(Brotli, EveryWindowGivesTheText) {
    const std::string part = noise(20 * kibibyte);
    std::string text = part;
    for (const std::size_t gap : {300 * kibibyte, 1100 * kibibyte, 4200 * kibibyte})
        text += std::string(gap, '-') + part;
    for (const int window_bits : {10, 16, 17, 18, 19, 22, 24}) {
        const std::string stream = brotli_of(text, window_bits);
        for (const std::size_t segment : {std::size_t{7}, std::size_t{1460}, stream.size()}) {
            const BrotliRun run{stream, segment};
            EXPECT_EQ(run.status, Codec::Status::finished) << window_bits << ' ' << segment;
            EXPECT_TRUE(run.text == text) << window_bits << ' ' << segment;
        }
    }
}

// Near its end, a narrow window takes a far copy for a word of the dictionary, and the reverse.
TEST(Brotli, WhatLiesAtTheEdgeOfANarrowWindowIsReadRight) {
    const std::string part = noise(40);
    for (const std::string& tail : {part, std::string{"international development of technology"}})
        for (std::size_t at = 256 * kibibyte - 20; at <= 256 * kibibyte; ++at) {
            std::string text = part;
            text.append(at - part.size(), '-').append(tail);
            const BrotliRun run{brotli_of(text, 22)};
            EXPECT_EQ(run.status, Codec::Status::finished) << at;
            EXPECT_TRUE(run.text == text) << at;
        }
}

TEST(Brotli, InputThatYieldsNothingIsNotKeptForEver) {
    const std::string comment = "\xe6\xff\x3f" + std::string(64 * kibibyte, 'c');
    CountedMemory memory;
    BrotliCodec codec{memory};
    ByteBuffer output;
    Bytes input{"\x6b\0", 2};  // a window of 4 MiB, and an empty comment
    for (int i = 0; i < 40; ++i, input = comment)
        ASSERT_EQ(codec.decode(input, output, 8192), Codec::Status::needs_input);
    EXPECT_LT(memory.in_use(), 64 * kibibyte);
}

}  // namespace
}  // namespace hornbill::http
