package params

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// This file reads the numbers of a list as the spreadsheets of other countries write them.

// groupedNumber matches 1,250.5, 1.250,5 and 1 250, in which it is clear what separates thousands.
var groupedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(,)\d{3}(?:,\d{3})*\.\d+|(\.)\d{3}(?:\.\d{3})*,\d+|([\p{Zs}'])\d{3}(?:[\p{Zs}']\d{3})*(?:[.,]\d+)?)$`)
})

// withoutGroups drops the marks between thousands from a cell.
func withoutGroups(cell string) string {
	if len(cell) < len("1 250") || isNumber(cell) {
		return cell
	}
	if marks := groupedNumber().FindStringSubmatch(cell); marks != nil {
		return strings.ReplaceAll(cell, marks[1]+marks[2]+marks[3], "")
	}
	return cell
}

// hasDecimalCommas reports whether the commas in a column are decimal marks. Between
// semicolons they are. Elsewhere "32,64" may be two values, and "1,000" a thousand.
func (s *sheet) hasDecimalCommas(column int) (isShown bool) {
	for _, row := range s.rows {
		if column >= len(row.Cells) {
			continue
		}
		whole, decimals, hasComma := strings.Cut(cutSign(row.Cells[column]), ",")
		if !hasComma {
			continue
		}
		if row.Separator == ' ' || !isNumber(whole+"."+decimals) {
			return false
		}
		isShown = isShown || row.Separator == ';' || whole == "0" || len(whole) == 1 && len(decimals) != 3
	}
	return isShown
}

// spellNumbersPlainly writes a point for each decimal comma, and nothing between
// thousands. Beside decimal commas it refuses 1.250, which may be either.
func (s *sheet) spellNumbersPlainly(path string) error {
	var inDoubt error
	for _, row := range s.rows {
		for column, cell := range row.Cells {
			row.Cells[column] = withoutGroups(cell)
			whole, decimals, _ := strings.Cut(cutSign(cell), ".")
			if inDoubt == nil && len(decimals) == 3 && whole != "" && len(whole) <= 3 && whole[0] != '0' && syntaxOf(whole+decimals) == integer {
				inDoubt = fmt.Errorf("%s:%d: the list has decimal commas, so the point of %s may separate thousands; write it without one", path, row.Number, cell)
			}
		}
	}
	for column := range s.rows[0].Cells {
		if !s.hasDecimalCommas(column) {
			continue
		}
		if inDoubt != nil {
			return inDoubt
		}
		for _, row := range s.rows {
			if column < len(row.Cells) {
				row.Cells[column] = strings.Replace(row.Cells[column], ",", ".", 1)
			}
		}
	}
	return nil
}
