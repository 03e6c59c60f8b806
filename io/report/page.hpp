// One HTML file that works offline: no script, and nothing loaded from elsewhere. Each chart and
// table carries its own SVG or CSV file as a link. All strings are taken as plain text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "qapx/io/report/chart.hpp"
#include "qapx/io/report/data_table.hpp"

namespace qapx::io {

struct Attachment {
  std::string name;  ///< Unique in the page; of ASCII letters, digits and hyphens, and a suffix.
  std::string content;
};

class Page {
 public:
  /// A chart takes half of the page's width, so that another chart or a narrow table fits beside
  /// it.
  enum class Width { full, half };

  Page(std::string_view title, std::string_view subtitle);

  /// Starts a section, which the table of contents lists.
  void section(std::string_view heading);
  void paragraph(std::string_view text);

  /// `name` is the stem of the exported file. A table without rows is left out.
  void add(const Chart& chart, std::string_view name);
  void add(const DataTable& table, std::string_view name, Width width = Width::full);

  /// An <svg> element of the full width. Unlike all else, it is taken as markup.
  void add_picture(const std::string& svg, std::string_view name);

  [[nodiscard]] std::string html() const;
  [[nodiscard]] const std::vector<Attachment>& attachments() const { return attachments_; }

 private:
  /// Returns the link to the new attachment.
  std::string attach(std::string_view name, std::string_view suffix, std::string content);

  std::string title_;
  std::string subtitle_;
  std::string contents_;
  std::string body_;
  int sections_ = 0;
  std::vector<Attachment> attachments_;
};

}  // namespace qapx::io
