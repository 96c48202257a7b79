// The keywords of TLS that are not buffers. Each throws an Error for a faulty argument.
#pragma once

#include "protocol/keyword.h"

namespace hornbill::tls {

TransactionTest compile_tls_version(std::string_view argument);
TransactionTest compile_ssl_version(std::string_view argument);
TransactionTest compile_ssl_state(std::string_view argument);
TransactionTest compile_subject(std::string_view argument);
TransactionTest compile_issuer(std::string_view argument);
TransactionTest compile_fingerprint(std::string_view argument);
TransactionTest compile_not_before(std::string_view argument);
TransactionTest compile_not_after(std::string_view argument);
TransactionTest compile_expired(std::string_view argument);
TransactionTest compile_valid(std::string_view argument);
TransactionTest compile_chain_length(std::string_view argument);

// These throw an Error for a `content` that their buffer could never hold.
void check_md5(Bytes pattern, bool nocase);
void check_fingerprint(Bytes pattern, bool nocase);
void check_serial(Bytes pattern, bool nocase);

}  // namespace hornbill::tls
