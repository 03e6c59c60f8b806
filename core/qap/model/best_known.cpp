#include "qapx/core/qap/model/best_known.hpp"

#include <algorithm>
#include <array>

namespace qapx::qap {
namespace {

constexpr bool kProven = true;
constexpr bool kOpen = false;

constexpr auto kRecords = std::to_array<BestKnown>({
    {"bur26a", 5426670, kProven, 0x9cb05d26c5c6b465},
    {"bur26b", 3817852, kProven, 0x1c9c45a6c571cbb6},
    {"bur26c", 5426795, kProven, 0xcd2155b8fffc8e85},
    {"bur26d", 3821225, kProven, 0x39209ca24e12539d},
    {"bur26e", 5386879, kProven, 0x995d2cf5c9803d0b},
    {"bur26f", 3782044, kProven, 0xea37eab5688b89d3},
    {"bur26g", 10117172, kProven, 0xab3b9c3d7ac40fd7},
    {"bur26h", 7098658, kProven, 0xb41478e71ca9e945},
    {"chr12a", 9552, kProven, 0x4b41af204a164392},
    {"chr12b", 9742, kProven, 0xa991e0f36d79d24e},
    {"chr12c", 11156, kProven, 0x60a0e04d81f38844},
    {"chr15a", 9896, kProven, 0x97127b889c934010},
    {"chr15b", 7990, kProven, 0x094f0fe0d94e890f},
    {"chr15c", 9504, kProven, 0x7460af6bb3a19fa0},
    {"chr18a", 11098, kProven, 0x7531f0f884f89d95},
    {"chr18b", 1534, kProven, 0xbe40698e2405ccb5},
    {"chr20a", 2192, kProven, 0x782718a4eac9c5dd},
    {"chr20b", 2298, kProven, 0xa690425165aa2383},
    {"chr20c", 14142, kProven, 0x53cccbbda963d078},
    {"chr22a", 6156, kProven, 0x5f39c0e3b926a96a},
    {"chr22b", 6194, kProven, 0x186c5e943de4dc04},
    {"chr25a", 3796, kProven, 0x2ba3d9bcc95f8935},
    {"els19", 17212548, kProven, 0xe6ce9a22d85767b5},
    {"esc16a", 68, kProven, 0xa25775b731966946},
    {"esc16b", 292, kProven, 0xca270185165afa40},
    {"esc16c", 160, kProven, 0xdce5cd784b6a2dbd},
    {"esc16d", 16, kProven, 0x47e503626ddee8f2},
    {"esc16e", 28, kProven, 0xb4e08f44a220b030},
    {"esc16f", 0, kProven, 0x55428a0745de5780},
    {"esc16g", 26, kProven, 0x7d60dbbff56f6301},
    {"esc16h", 996, kProven, 0xf963c04bacb83979},
    {"esc16i", 14, kProven, 0x80608fff0bdd4a7d},
    {"esc16j", 8, kProven, 0x5ffffd14238ed5af},
    {"esc32a", 130, kProven, 0xd4f97c021c793952},
    {"esc32b", 168, kProven, 0xb562d7c9e2f67845},
    {"esc32c", 642, kProven, 0xf29feceddaf7a3a0},
    {"esc32d", 200, kProven, 0x9051326e1f730dc9},
    {"esc32e", 2, kProven, 0xeb9aeb43661a37b8},
    {"esc32g", 6, kProven, 0x8bf9ef2c6ea673e4},
    {"esc32h", 438, kProven, 0x4a784510fb1b68cb},
    {"esc64a", 116, kProven, 0x69884f4c77c16808},
    {"esc128", 64, kProven, 0x752954306c6f2c80},
    {"had12", 1652, kProven, 0xd5539a28825711c3},
    {"had14", 2724, kProven, 0x855bb5c82ddfa6f2},
    {"had16", 3720, kProven, 0xd269a713197f7792},
    {"had18", 5358, kProven, 0xacac5e721568fd9f},
    {"had20", 6922, kProven, 0x1f267febd78d4eac},
    {"kra30a", 88900, kProven, 0x9c2bb0e3a805871c},
    {"kra30b", 91420, kProven, 0x8053b73aa422f8d3},
    {"kra32", 88700, kProven, 0xa10db8599f3190d3},
    {"lipa20a", 3683, kProven, 0x953293875f0dcb1d},
    {"lipa20b", 27076, kProven, 0xe89fc1d05205f589},
    {"lipa30a", 13178, kProven, 0x9132b1d61525829a},
    {"lipa30b", 151426, kProven, 0x2a09b7d1dc055721},
    {"lipa40a", 31538, kProven, 0xadddfb6a9dfd80de},
    {"lipa40b", 476581, kProven, 0x2a49891cb72c32d3},
    {"lipa50a", 62093, kProven, 0xde193143b26bea65},
    {"lipa50b", 1210244, kProven, 0x93558bebaa9fb4ae},
    {"lipa60a", 107218, kProven, 0x7a959fb8571c9376},
    {"lipa60b", 2520135, kProven, 0xa1773b8ed57dda4c},
    {"lipa70a", 169755, kProven, 0x2ee55efbd24b48bd},
    {"lipa70b", 4603200, kProven, 0xc98b854193f54527},
    {"lipa80a", 253195, kProven, 0x992b985239719326},
    {"lipa80b", 7763962, kProven, 0xfd1020cc6564e8f7},
    {"lipa90a", 360630, kProven, 0x3fd8d4af5041fbb9},
    {"lipa90b", 12490441, kProven, 0x2f640387c99c639b},
    {"nug12", 578, kProven, 0xf2968dda77a496d7},
    {"nug14", 1014, kProven, 0xbbdf42e1023883d3},
    {"nug15", 1150, kProven, 0xaa844bba18ef0b86},
    {"nug16a", 1610, kProven, 0x3085abe55c4b41ce},
    {"nug16b", 1240, kProven, 0x39fe18444105ea79},
    {"nug17", 1732, kProven, 0xcde1d9b92a6a95ce},
    {"nug18", 1930, kProven, 0xeaa7f7aba821242b},
    {"nug20", 2570, kProven, 0x3361e7d0d1b85a24},
    {"nug21", 2438, kProven, 0x4b48c2e2ede6c22c},
    {"nug22", 3596, kProven, 0xed84c98c6673770e},
    {"nug24", 3488, kProven, 0x380dc98ec8859359},
    {"nug25", 3744, kProven, 0xc4fd56bea8313334},
    {"nug27", 5234, kProven, 0x92f9693080450af7},
    {"nug28", 5166, kProven, 0xee33686ec428988c},
    {"nug30", 6124, kProven, 0x1c2c4710031744da},
    {"rou12", 235528, kProven, 0x10958ff34c0d07d9},
    {"rou15", 354210, kProven, 0xec44efaabd648cb1},
    {"rou20", 725522, kProven, 0xe10f4204562a40ff},
    {"scr12", 31410, kProven, 0x050a1375f05a5443},
    {"scr15", 51140, kProven, 0x3bcace841f0bb64d},
    {"scr20", 110030, kProven, 0x0396b8258375e5d7},
    {"sko42", 15812, kProven, 0xc9e535f4c4e782ec},
    {"sko49", 23386, kOpen, 0x3b3b65ce516048a3},
    {"sko56", 34458, kOpen, 0xc60c4252e51e48cd},
    {"sko64", 48498, kOpen, 0x90e1a0b5c16c91ea},
    {"sko72", 66256, kOpen, 0x434dbd6a93468c23},
    {"sko81", 90998, kOpen, 0xf9b99808e2ac662a},
    {"sko90", 115534, kOpen, 0x18133a0e85d836c3},
    {"sko100a", 152002, kOpen, 0x43ecc7901a338e0a},
    {"sko100b", 153890, kOpen, 0x6d83b3530972b60e},
    {"sko100c", 147862, kOpen, 0x1b110116bd20c732},
    {"sko100d", 149576, kOpen, 0x2b90c0b5c903805b},
    {"sko100e", 149150, kOpen, 0x91b1baef7153e22b},
    {"sko100f", 149036, kOpen, 0xbbeda02efdaa76f6},
    {"ste36a", 9526, kProven, 0xe2d4d6065ef31669},
    {"ste36b", 15852, kProven, 0x18fcb7182923161c},
    {"ste36c", 8239110, kProven, 0x9abf26bd7d487b1a},
    {"tai10a", 135028, kProven, 0x6208030584c68539},
    {"tai10b", 1183760, kProven, 0x9220252df7d014f2},
    {"tai12a", 224416, kProven, 0x0ca2714017538474},
    {"tai12b", 39464925, kProven, 0x23285449b4a5c11a},
    {"tai15a", 388214, kProven, 0xf0d522b85422445a},
    {"tai15b", 51765268, kProven, 0x7eb095556e60a75b},
    {"tai17a", 491812, kProven, 0xfc48c5ccd7e9ad3c},
    {"tai20a", 703482, kProven, 0xa6a7345dae5861be},
    {"tai20b", 122455319, kProven, 0xbc3697e911bb4195},
    {"tai25a", 1167256, kProven, 0x551408ff8fe1dc10},
    {"tai25b", 344355646, kProven, 0xc469c446255bef88},
    {"tai30a", 1818146, kProven, 0xbd1daf801021f6dc},
    {"tai30b", 637117113, kProven, 0x8a178ac20f503780},
    {"tai35a", 2422002, kOpen, 0x00b4c6b9a86d9a6c},
    {"tai35b", 283315445, kProven, 0x415694e6649c73ab},
    {"tai40a", 3139370, kOpen, 0x43814df7d5b6bd4d},
    {"tai40b", 637250948, kProven, 0x822e7e4eafb3ade4},
    {"tai50a", 4938796, kOpen, 0xdaf862182d55fdeb},
    {"tai50b", 458821517, kOpen, 0xe6151295c62c0bd9},
    {"tai60a", 7205962, kOpen, 0x95a37964b9e0991e},
    {"tai60b", 608215054, kOpen, 0xfa7528918f0506f7},
    {"tai64c", 1855928, kProven, 0x987b27eaf7a86fd9},
    {"tai80a", 13499184, kOpen, 0xfa390a3bd644ea0d},
    {"tai80b", 818415043, kOpen, 0xbd22b1a805b45ec7},
    {"tai100a", 21040996, kOpen, 0xba6356e6cdd1e766},
    {"tai100b", 1185996137, kOpen, 0x9f430a6b22454cca},
    {"tai150b", 498896643, kOpen, 0x44f6a27608be063f},
    {"tai256c", 44759294, kOpen, 0x303af255396c2c32},
    {"tho30", 149936, kProven, 0x4661c4cc8cc07290},
    {"tho40", 240516, kOpen, 0xbc501ff9ccd3f5ed},
    {"tho150", 8133398, kOpen, 0xd2248232871efd46},
    {"wil50", 48816, kOpen, 0x3ab3ccd97595fffd},
    {"wil100", 273038, kOpen, 0x8c24e5352fb2e8a3},
    {"esc8a", 2, kProven, 0x3e0dae764d34606e},
    {"esc8b", 8, kProven, 0xb7d40589cb700a2b},
    {"esc8c", 32, kProven, 0xd3943a2fdb9352c4},
    {"esc8d", 6, kProven, 0x6342780ee593f8ba},
    {"esc8e", 2, kProven, 0x86ba9c136d8ab62b},
    {"esc32f", 2, kProven, 0xeb9aeb43661a37b8},
    {"dre30", 508, kProven, 0x5c0987da9adb2936},
    {"dre42", 764, kProven, 0x55a6c45f2e03e4dc},
    {"dre56", 1086, kProven, 0x453f8b11f0c2ff33},
    {"dre90", 1838, kProven, 0x825a384f9e9e0d0a},
    {"dre110", 2264, kProven, 0x130ea32c33aa47ac},
    {"dre132", 2744, kProven, 0xad7417a2a78ff122},
    {"tai27e01", 2558, kOpen, 0x57653a3e1ab6a4a5},
    {"tai45e01", 6412, kOpen, 0x4189016aba38519c},
    {"tai75e01", 14488, kOpen, 0xeb8d153bde7e00e7},
    {"tai125e01", 35426, kOpen, 0xe33764eab88d8387},
    {"tai175e01", 59286, kOpen, 0x6f51d1ad9c7fc184},
    {"tai343e01", 141048, kOpen, 0xbf20914b407f92d9},
    {"tai729e01", 416260, kOpen, 0x746394c4fbb63a4e},
    {"palu50", 1840356, kProven, 0x893883a9d21e1201},
    {"palu100", 15008994, kProven, 0x0b2c02bfa1e5c5a0},
    {"palu200", 75405684, kProven, 0x12a05b2e0b6bc110},
    {"bl064", 5988, kOpen, 0xe894d11b842e0136},
    {"bl100", 9248, kOpen, 0xe31a3637ce1bbcde},
    {"ci100", 523146366, kOpen, 0xd688da160395f059},
});

}  // namespace

std::optional<BestKnown> recognise(const Formulation& formulation, std::string_view name) {
  // A benchmark with all its flows halved would be scaled back to the same Problem, but has another
  // optimum, so scaled instances are not recognised.
  const Scaling& scaling = formulation.scaling();
  constexpr int kLargestRecord = 729;  // The hash of a far larger problem would take a while.
  if (!is_plain(formulation.instance()) || !formulation.exact() ||
      formulation.problem().size() > kLargestRecord || scaling.numerator != scaling.denominator) {
    return std::nullopt;
  }
  const std::uint64_t content = fingerprint(formulation.problem());
  const auto named = best_known_by_name(name);
  if (named && named->fingerprint == content) return named;
  return best_known_by_content(content);
}

std::optional<BestKnown> best_known_by_content(std::uint64_t content) {
  const auto* const found = std::ranges::find(kRecords, content, &BestKnown::fingerprint);
  if (found == kRecords.end()) return std::nullopt;
  return *found;
}

std::optional<BestKnown> best_known_by_name(std::string_view name) {
  const auto* const found = std::ranges::find(kRecords, name, &BestKnown::name);
  if (found == kRecords.end()) return std::nullopt;
  return *found;
}

bool is_plain(const Instance& instance) {
  return instance.facilities() == instance.locations() && !instance.has_linear() &&
         instance.pins.empty() && instance.bans.empty() && !instance.maximize;
}

}  // namespace qapx::qap
