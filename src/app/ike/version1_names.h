// The names that EVE gives to the numbers of IKEv1.
#pragma once

#include <array>

#include "protocol/comparison.h"

namespace hornbill::ike::version1 {

inline constexpr auto exchange_names = std::to_array<NamedValue>({{"Unknown Exchange Type", 0},
                                                                  {"Base", 1},
                                                                  {"Identity Protection", 2},
                                                                  {"Authentication Only", 3},
                                                                  {"Aggressive", 4},
                                                                  {"Informational", 5},
                                                                  {"Transaction (Config Mode)", 6},
                                                                  {"Quick Mode", 32},
                                                                  {"New Group Mode", 33}});

inline constexpr auto payload_names = std::to_array<NamedValue>({{"None", 0},
                                                                 {"SecurityAssociation", 1},
                                                                 {"Proposal", 2},
                                                                 {"Transform", 3},
                                                                 {"KeyExchange", 4},
                                                                 {"Identification", 5},
                                                                 {"Certificate", 6},
                                                                 {"CertificateRequest", 7},
                                                                 {"Hash", 8},
                                                                 {"Signature", 9},
                                                                 {"Nonce", 10},
                                                                 {"Notification", 11},
                                                                 {"Delete", 12},
                                                                 {"VendorID", 13},
                                                                 {"SaKekPayload", 15},
                                                                 {"SaTekPayload", 16},
                                                                 {"KeyDownload", 17},
                                                                 {"SequenceNumber", 18},
                                                                 {"ProofOfPossession", 19},
                                                                 {"NatDiscovery", 20},
                                                                 {"NatOriginalAddress", 21},
                                                                 {"GroupAssociatedPolicy", 22}});

inline constexpr auto cipher_names = std::to_array<NamedValue>({{"EncDesCbc", 1},
                                                                {"EncIdeaCbc", 2},
                                                                {"EncBlowfishCbc", 3},
                                                                {"EncRc5R16B64Cbc", 4},
                                                                {"EncTripleDesCbc", 5},
                                                                {"EncCastCbc", 6},
                                                                {"EncAesCbc", 7},
                                                                {"EncCamelliaCbc", 8}});

inline constexpr auto hash_names = std::to_array<NamedValue>({{"HashMd5", 1},
                                                              {"HashSha", 2},
                                                              {"HashTiger", 3},
                                                              {"HashSha2_256", 4},
                                                              {"HashSha2_384", 5},
                                                              {"HashSha2_512", 6}});

inline constexpr auto authentication_names =
    std::to_array<NamedValue>({{"AuthPreSharedKey", 1},
                               {"AuthDssSignatures", 2},
                               {"AuthRsaSignatures", 3},
                               {"AuthEncryptionWithRsa", 4},
                               {"AuthRevisedEncryptionWithRsa", 5},
                               {"AuthReserved", 6},
                               {"AuthReserved", 7},
                               {"AuthReserved", 8},
                               {"AuthEcdsaSha256", 9},
                               {"AuthEcdsaSha384", 10},
                               {"AuthEcdsaSha512", 11}});

inline constexpr auto group_names =
    std::to_array<NamedValue>({{"GroupDefault768BitModp", 1},
                               {"GroupAlternate1024BitModpGroup", 2},
                               {"GroupEc2nOnGp2p155", 3},
                               {"GroupEc2nOnGp2p185", 4},
                               {"GroupModp1536Bit", 5},
                               {"GroupEc2nOverGf2p163", 6},
                               {"GroupEc2nOverGf2p163", 7},
                               {"GroupEc2nOverGf2p283", 8},
                               {"GroupEc2nOverGf2p283", 9},
                               {"GroupEc2nOverGf2p409", 10},
                               {"GroupEc2nOverGf2p409", 11},
                               {"GroupEc2nOverGf2p571", 12},
                               {"GroupEc2nOverGf2p571", 13},
                               {"GroupModp2048Bit", 14},
                               {"GroupModp3072Bit", 15},
                               {"GroupModp4096Bit", 16},
                               {"GroupModp6144Bit", 17},
                               {"GroupModp8192Bit", 18},
                               {"GroupRandomEcp256", 19},
                               {"GroupRandomEcp384", 20},
                               {"GroupRandomEcp521", 21},
                               {"GroupModp1024With160BitPrime", 22},
                               {"GroupModp2048With224BitPrime", 23},
                               {"GroupModp2048With256BitPrime", 24},
                               {"GroupRandomEcp192", 25},
                               {"GroupRandomEcp224", 26},
                               {"GroupBrainpoolEcp224", 27},
                               {"GroupBrainpoolEcp256", 28},
                               {"GroupBrainpoolEcp384", 29},
                               {"GroupBrainpoolEcp512", 30}});

inline constexpr auto life_type_names =
    std::to_array<NamedValue>({{"LifeTypeSeconds", 1}, {"LifeTypeKilobytes", 2}});

struct AttributeNames {
    std::string_view key, raw_key;
    std::span<const NamedValue> values{};
};

// By the attribute's type (RFC 2409, appendix A). The first stands for all that are not here.
inline constexpr auto attribute_names = std::to_array<AttributeNames>({
    {"unknown", "unknown_raw"},
    {"alg_enc", "alg_enc_raw", cipher_names},
    {"alg_hash", "alg_hash_raw", hash_names},
    {"alg_auth", "alg_auth_raw", authentication_names},
    {"alg_dh", "alg_dh_raw", group_names},
    {"sa_group_type", "sa_group_type_raw"},
    {"sa_group_prime", "sa_group_prime_raw"},
    {"sa_group_generator_one", "sa_group_generator_one_raw"},
    {"sa_group_generator_two", "sa_group_generator_two_raw"},
    {"sa_group_curve_a", "sa_group_curve_a_raw"},
    {"sa_group_curve_b", "sa_group_curve_b_raw"},
    {"sa_life_type", "sa_life_type_raw", life_type_names},
    {"sa_life_duration", "sa_life_duration_raw"},
    {"alg_prf", "alg_prf_raw"},
    {"sa_key_length", "sa_key_length_raw"},
    {"sa_field_size", "sa_field_size_raw"},
    {"sa_group_order", "sa_group_order_raw"},
});

}  // namespace hornbill::ike::version1
