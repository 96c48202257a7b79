#include "app/bittorrent_dht/protocol.h"

#include <gmock/gmock.h>

#include "testing/cuts.h"

namespace hornbill::bittorrent_dht {
namespace {

using enum Direction;
using testing::ElementsAre, testing::IsEmpty;

const ParserRig::Options over_udp{.transport = Transport::udp};

std::vector<Turn> exchange() {
    return {from_client("d1:ad2:id20:aaaaaaaaaaaaaaaaaaaa9:info_hash1:h4:porti6881e5:token1:ke1:"
                        "q13:announce_peer1:t1:A1:v2:LT1:y1:qe"),
            from_server("d1:rd2:id1:b5:nodes26:cccccccccccccccccccc\1\2\3\4\1\1"
                        "6:valuesl6:\5\6\7\x08\1\2ee1:t1:A1:y1:re"),
            from_server("d1:eli201e4:oopse1:t1:B1:y1:ee")};
}

TEST(BittorrentDhtRecognition, NeedsAQuery) {
    EXPECT_EQ(protocol.recognise({exchange()[0].bytes, to_client, Transport::udp, false}),
              Recognition::yes);
    EXPECT_EQ(protocol.recognise({exchange()[1].bytes, to_client, Transport::udp, false}),
              Recognition::no);
}

TEST(BittorrentDhtLog, HasQueriesResponsesAndErrors) {
    EXPECT_EQ(outcome_of(protocol, over_udp, exchange()),
              R"({"bittorrent_dht":{"transaction_id":"41","client_version":"4c54",)"
              R"("request_type":"announce_peer","request":{)"
              R"("id":"6161616161616161616161616161616161616161",)"
              R"("info_hash":"68","token":"6b","port":6881}}})"
              "\n"
              R"({"bittorrent_dht":{"transaction_id":"41","response":{"id":"62","nodes":[{)"
              R"("id":"6363636363636363636363636363636363636363","ip":"1.2.3.4","port":257}],)"
              R"("values":[{"ip":"5.6.7.8","port":258}]}}})"
              "\n"
              R"({"bittorrent_dht":{"transaction_id":"42","error":{"num":201,"msg":"oops"}}})"
              "\n");
}

TEST(BittorrentDhtEvents, NameAMalformedMessage) {
    for (const std::string& datagram :
         std::vector<std::string>{"d1:ad2:id1:ae1:q4:ping1:y1:qe", "d1:ade1:q4:ping1:t1:A1:y1:qe",
                                  "d1:rd2:id1:ae1:t1:A1:y1:xe", "d1:eli201ee1:t1:A1:y1:ee",
                                  "d1:rd2:id99:ae1:t1:A1:y1:re", "d1:ad" + std::string(60000, 'l')})
        EXPECT_THAT(ParserRig(protocol, over_udp).client(datagram).events(),
                    ElementsAre("malformed_packet"))
            << first(datagram, 40);
}

TEST(BittorrentDhtParser, LeavesOtherDatagramsAlone) {
    ParserRig rig{protocol, over_udp};
    EXPECT_FALSE(rig.client("A transfer between peers").failed);
    EXPECT_THAT(rig.conversation.transactions, IsEmpty());
}

TEST(BittorrentDhtParser, IsNotUpsetByAnyCut) {
    expect_any_cut_is_harmless(protocol, over_udp, exchange());
}

}  // namespace
}  // namespace hornbill::bittorrent_dht
