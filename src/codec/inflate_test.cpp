#include "codec/inflate.h"

#include <gtest/gtest.h>
#define ZLIB_CONST
#include <zlib.h>

#include <string>

#include "testing/support.h"

namespace hornbill {
namespace {

constexpr int gzip_window_bits = 16 + MAX_WBITS;

std::string gzip_by_zlib(Bytes plain, int strategy) {
    z_stream stream{};
    deflateInit2(&stream, 6, Z_DEFLATED, gzip_window_bits, 6, strategy);
    std::string packed(deflateBound(&stream, plain.size()), '\0');
    stream.next_in = as_octets(plain.data());
    stream.avail_in = static_cast<uInt>(plain.size());
    stream.next_out = as_octets(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

struct Inflated {
    std::string bytes;
    std::string fault;  // empty if there was none
};

Inflated gunzip_by_zlib(Bytes packed) {
    z_stream stream{};
    inflateInit2(&stream, gzip_window_bits);
    std::string plain(std::size_t{1} << 19U, '\0');
    stream.next_in = as_octets(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    stream.next_out = as_octets(plain.data());
    stream.avail_out = static_cast<uInt>(plain.size());
    const bool failed = inflate(&stream, Z_NO_FLUSH) == Z_DATA_ERROR;
    Inflated result{plain.substr(0, stream.total_out), failed ? stream.msg : ""};
    inflateEnd(&stream);
    return result;
}

Inflated gunzip_in_pieces(Memory& memory, Bytes packed, std::size_t size, std::size_t budget) {
    Inflater inflater{memory, Inflater::Format::gzip};
    ByteBuffer plain{memory};
    auto status = Inflater::Status::needs_input;
    for (; !packed.empty() && status == Inflater::Status::needs_input;
         packed = after(packed, size)) {
        Bytes piece = first(packed, size);
        for (status = Inflater::Status::full; status == Inflater::Status::full;) {
            const std::size_t before = plain.size();
            status = inflater.inflate(piece, plain, budget);
            EXPECT_LE(plain.size() - before, budget);
        }
    }
    return {std::string{plain.view()}, status == Inflater::Status::corrupt ? "corrupt" : ""};
}

std::string wordy_page(Dice& dice, std::size_t size) {
    std::string page;
    while (page.size() < size) {
        page += dice.pick({"<div class=\"row\">", "</div>\n", "<a href=\"/", "\">", " the "});
        page += dice.one_in(50) ? std::string(dice.below(600), ' ') : dice.text("etaoinsh", 0, 9);
    }
    return page;
}

// The pool hands each decoder the window of the one before, with another page in it.
TEST(Inflater, KeepsOfADamagedStreamWhatZlibKeeps) {
    Dice dice{1};
    Pool pool;
    std::size_t bad_matches = 0;
    for (int round = 0; round < 40; ++round) {
        const std::string sound = gzip_by_zlib(wordy_page(dice, round % 4 == 0 ? 150000 : 9000),
                                               round % 3 == 0 ? Z_FIXED : Z_DEFAULT_STRATEGY);
        for (int variant = 0; variant < 40; ++variant) {
            SCOPED_TRACE(testing::Message() << "round " << round << ", variant " << variant);
            std::string packed = sound;
            const std::size_t at = dice.between(10, packed.size() - 100);
            for (char& byte : std::span{packed}.subspan(at, dice.between(1, 40)))
                byte = static_cast<char>(dice.below(256));

            const Inflated wanted = gunzip_by_zlib(packed);
            if (wanted.fault.empty()) continue;  // it only seems to be cut short
            const Inflated whole = gunzip_in_pieces(pool, packed, packed.size(), 1U << 20U);
            // ISA-L takes a Huffman code with unused words, until one of those is used.
            if (wanted.fault.ends_with(" set")) {
                ASSERT_TRUE(whole.bytes.starts_with(wanted.bytes));
            } else {
                ASSERT_TRUE(whole.bytes == wanted.bytes) << wanted.fault;
                ASSERT_EQ(whole.fault, "corrupt");
            }
            if (wanted.fault.starts_with("invalid distance ")) ++bad_matches;
            if (whole.fault.empty()) continue;
            for (const std::size_t size : {dice.between(1, 40), std::size_t{1460}, packed.size()}) {
                const Inflated cut = gunzip_in_pieces(pool, packed, size, dice.between(1, 9000));
                ASSERT_TRUE(cut.bytes == whole.bytes) << wanted.fault << ", in pieces of " << size;
                ASSERT_EQ(cut.fault, "corrupt");
            }
        }
    }
    EXPECT_GT(bad_matches, 200U);
}

}  // namespace
}  // namespace hornbill
