#include "app/http/zstd_codec.h"

#include <gtest/gtest.h>
#include <zstd.h>

#include <string>

#include "testing/support.h"

namespace hornbill::http {
namespace {

using namespace std::string_literals;

// Without its size it declares its window, as a server's stream does.
std::string zstd_of(Bytes text, int window_bits, bool declares_size) {
    const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> state{ZSTD_createCCtx(),
                                                                        ZSTD_freeCCtx};
    ZSTD_CCtx_setParameter(state.get(), ZSTD_c_windowLog, window_bits);
    ZSTD_CCtx_setParameter(state.get(), ZSTD_c_checksumFlag, 1);
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    ZSTD_inBuffer in{text.data(), text.size(), 0};
    ZSTD_outBuffer out{packed.data(), packed.size(), 0};
    if (!declares_size) ZSTD_compressStream2(state.get(), &out, &in, ZSTD_e_continue);
    EXPECT_EQ(ZSTD_compressStream2(state.get(), &out, &in, ZSTD_e_end), 0U);
    return packed.substr(0, out.pos);
}

struct ZstdRun {
    explicit ZstdRun(Bytes stream, std::size_t segment = SIZE_MAX) {
        ZstdCodec codec{memory};
        ByteBuffer output;
        for (; !stream.empty() && status != Codec::Status::corrupt;
             stream = after(stream, segment)) {
            Bytes input = first(stream, segment);
            for (status = Codec::Status::full; status == Codec::Status::full;)
                status = codec.decode(input, output, 8192);
        }
        text = output.view();
    }

    CountedMemory memory;
    Codec::Status status = Codec::Status::needs_input;
    std::string text;
};

TEST(Zstd, DecodesAnyFrameHoweverItIsCut) {
    Dice dice{1};
    for (const std::size_t size : {0U, 5U, 300U, 70'000U, 131'072U, 700'000U}) {
        const std::string half = dice.text("abcdefgh", size, size);
        for (const bool declares_size : {false, true}) {
            for (const int window_bits : {10, 23}) {
                const std::string packed = zstd_of(half + half, window_bits, declares_size);
                for (const std::size_t segment : {size < 1000 ? 1U : 1460U, UINT32_MAX}) {
                    const ZstdRun run{packed, segment};
                    EXPECT_TRUE(run.text == half + half) << size << ' ' << window_bits;
                    EXPECT_EQ(run.status, Codec::Status::needs_input);
                }
            }
        }
    }
}

TEST(Zstd, JoinsFramesAndPassesOverSkippableOnes) {
    const std::string stream =
        "\x53\x2a\x4d\x18\2\0\0\0xy"s + zstd_of("one ", 20, true) + zstd_of("two", 20, false);
    for (std::size_t segment = 1; segment <= stream.size(); ++segment)
        EXPECT_EQ(ZstdRun(stream, segment).text, "one two") << segment;
}

TEST(Zstd, ADeclaredWindowIsNotAllocated) {
    // The start of a stored block, in a window of 128 MiB and in a single segment of 16 MiB.
    for (const std::string& header : {"\0\x88"s, "\xa0\0\0\0\1"s}) {
        const ZstdRun run{"\x28\xb5\x2f\xfd" + header + "\x40\0\0hello"s};
        EXPECT_EQ(run.text, "hello");
        EXPECT_LT(run.memory.peak(), 800'000U);
    }
}

TEST(Zstd, KeepsTheBlocksBeforeAFault) {
    const std::string stream = "\x28\xb5\x2f\xfd\0\x50\x28\0\0hello\x06\0\0rest"s;
    for (std::size_t segment = 1; segment <= stream.size(); ++segment) {
        const ZstdRun run{stream, segment};
        EXPECT_EQ(run.text, "hello");
        EXPECT_EQ(run.status, Codec::Status::corrupt);
    }
    EXPECT_EQ(ZstdRun{"\x27\xb5\x2f\xfd\0\x50"s}.status, Codec::Status::corrupt);  // a draft's
}

}  // namespace
}  // namespace hornbill::http
