#include "app/common/mime_parameter.h"

#include <gtest/gtest.h>

#include <vector>

namespace hornbill::mime {
namespace {

TEST(MimeParameter, GivesAFileTheNameThatItsReceiverShows) {
    struct Case {
        Bytes list;
        std::optional<Bytes> name;
    };
    for (const Case& row : std::vector<Case>{
             {"attachment", std::nullopt},
             {"a; xname=b; name; name*x=c; names*0=d", std::nullopt},
             {R"(a; name="")", ""},
             {R"(a; NAME = "c:\b;c" ; name=d)", R"(c:\b;c)"},
             {"a; name=100%25", "100%25"},
             {"a; name*=utf-8''r%C3%a9colte.exe", "récolte.exe"},
             {R"(a; name*="ISO-8859-1'fr'r%E9colte.exe")", "récolte.exe"},
             {"a; name*=koi8-r''%C1.exe", "\xc1.exe"},
             {"a; name*=it's%2Eexe", "it's.exe"},
             {"a; name*=''%zz%-1%4", "%zz%-1%4"},
             {"a; name*0*=utf-8''r%C3; name*1*=%A9'c'; name*2=%41.exe", "ré'c'%41.exe"},
             {R"(a; name*10=".exe"; name*2=b; name*1=a)", "ab.exe"},
             {R"(a; name*0=a; name*1000=".exe")", "a.exe"},
             {"a; name=b.txt; name*=''b.exe", "b.exe"},
             {"a; name=b.exe; name*=''", "b.exe"},
             {R"(a; name="=?UTF-8?B?csOpY29sdGU=?= =?utf-8?b?LmV4ZQ?=")", "récolte.exe"},
             {R"(a; name="=?iso-8859-1*fr?Q?r=E9_=5F?= b.exe")", "ré _ b.exe"},
             {R"(a; name*0="=?utf-8?Q?a."; name*1="exe?=")", "a.exe"},
             {R"(a; name="=?utf-8?X?a?= =?utf-8?Q?b")", "=?utf-8?X?a?= =?utf-8?Q?b"},
         }) {
        ByteBuffer name;
        const bool found = append_file_name(name, row.list, "name");
        EXPECT_EQ(found ? std::optional{name.view()} : std::nullopt, row.name) << row.list;
    }
}

TEST(MimeParameter, TakesOtherValuesPlainFirstAndDecodesNoWords) {
    for (const auto& [list, expected] : std::vector<std::pair<Bytes, Bytes>>{
             {"a; boundary*0=b; boundary=c", "c"},
             {"a; boundary*0=b; boundary*1*=%2D", "b-"},
             {R"(a; boundary="=?a?Q?b?=")", "=?a?Q?b?="},
             {R"(a; boundary="b\";c")", R"(b";c)"},
         }) {
        ByteBuffer value;
        EXPECT_TRUE(append_parameter(value, list, "boundary", Backslashes::dropped));
        EXPECT_EQ(value.view(), expected);
    }
}

}  // namespace
}  // namespace hornbill::mime
