#include "qapx/io/report/page.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "qapx/io/report/markup.hpp"

namespace qapx::io {
namespace {

constexpr std::string_view kStyle = R"(
body { margin: 0; background: #f4f6f8; color: #1f2328; font: 15px/1.5 system-ui, sans-serif; }
header, main { max-width: 1160px; margin: 0 auto; padding: 0 20px; overflow-wrap: anywhere; }
main { display: grid; gap: 16px; padding-bottom: 48px;
       grid-template-columns: repeat(auto-fill, minmax(min(100%, 460px), 1fr)); }
main > :not(.half) { grid-column: 1 / -1; }
h1 { margin: 32px 0 0; font-size: 28px; }
h2 { margin: 24px 0 0; padding-bottom: 4px; border-bottom: 2px solid #0072b2; font-size: 20px; }
p { margin: 0; max-width: 100ch; }
header p { color: #59636e; }
a { color: #0072b2; text-decoration: none; }
a:hover, a:focus { text-decoration: underline; }
nav { display: flex; flex-wrap: wrap; gap: 2px 20px; margin-top: 12px; }
figure { position: relative; min-width: 0; margin: 0; padding: 6px; background: #fff;
         border: 1px solid #d8dee4; border-radius: 8px; break-inside: avoid; }
figure > a { position: absolute; top: 10px; right: 10px; padding: 0 8px; font-size: 12px;
             background: #fff; border: 1px solid #d8dee4; border-radius: 5px; }
figcaption { padding: 6px 60px 4px 12px; font-size: 14px; font-weight: 600; }
figure div { padding: 0 4px 4px; overflow-x: auto; }
svg { display: block; width: 100%; height: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; overflow-wrap: normal;
        font-variant-numeric: tabular-nums; }
th, td { padding: 4px 8px; text-align: right; }
th { color: #59636e; vertical-align: bottom; border-bottom: 1px solid #d8dee4; }
td:not(.text) { white-space: nowrap; }
tr:nth-child(2n + 3) { background: #f6f8fa; }
.text { text-align: left; }
.half th, .half td { padding: 3px 5px; font-size: 12px; }
@media print { body { background: none; } nav, figure > a { display: none; } }
)";

constexpr std::string_view kDocument = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><h1>{0}</h1><p>{2}</p><nav>{3}</nav></header>
<main>
{4}</main>
</body>
</html>
)";

std::string file_stem(std::string_view name) {
  std::string stem;
  for (const char c : shorten(name, 80)) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')) {
      stem += c;
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  return stem.empty() ? "figure" : stem;
}

}  // namespace

Page::Page(std::string_view title, std::string_view subtitle)
    : title_(escape_markup(title)), subtitle_(escape_markup(subtitle)) {}

void Page::section(std::string_view heading) {
  const std::string text = escape_markup(heading);
  ++sections_;
  contents_ += fmt::format("<a href=\"#s{}\">{}</a>\n", sections_, text);
  body_ += fmt::format("<h2 id=\"s{}\">{}</h2>\n", sections_, text);
}

void Page::paragraph(std::string_view text) {
  body_ += fmt::format("<p>{}</p>\n", escape_markup(text));
}

void Page::add(const Chart& chart, std::string_view name) {
  const std::string svg = to_svg(chart);
  body_ += fmt::format("<figure class=\"half\">{}{}</figure>\n", svg, attach(name, "svg", svg));
}

void Page::add(const DataTable& table, std::string_view name, Width width) {
  if (table.rows.empty()) return;
  body_ += fmt::format("<figure{}><figcaption>{}</figcaption><div>{}</div>{}</figure>\n",
                       width == Width::half ? R"( class="half")" : "", escape_markup(table.title),
                       to_html(table), attach(name, "csv", to_csv(table)));
}

void Page::add_picture(const std::string& svg, std::string_view name) {
  body_ += fmt::format("<figure>{}{}</figure>\n", svg, attach(name, "svg", svg));
}

std::string Page::attach(std::string_view name, std::string_view suffix, std::string content) {
  std::string file = fmt::format("{}.{}", file_stem(name), suffix);
  for (int copy = 2; std::ranges::count(attachments_, file, &Attachment::name) > 0; ++copy) {
    file = fmt::format("{}-{}.{}", file_stem(name), copy, suffix);
  }
  const bool svg = suffix == "svg";
  std::string link =
      fmt::format(R"(<a download="{0}" title="Save as {0}" href="{1}">{2}</a>)", file,
                  data_url(svg ? "image/svg+xml" : "text/csv", content), svg ? "SVG" : "CSV");
  attachments_.push_back({std::move(file), std::move(content)});
  return link;
}

std::string Page::html() const {
  return fmt::format(kDocument, title_, kStyle, subtitle_, contents_, body_);
}

}  // namespace qapx::io
