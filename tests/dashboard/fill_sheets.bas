' What a reviewer does in LibreOffice Calc, to each workbook in $SHEETS/out. The results go to $SHEETS/back.
Const COMMAS = "44,34,76,1,,1033,false,true,true"

Sub FillAll
    Dim folder As String, file As String
    folder = ConvertToURL(Environ("SHEETS"))
    On Error GoTo failed
    For Each stem In Split(Environ("STEMS"))
        Fill(folder & "/out/" & stem & ".xlsx", folder & "/back/" & stem)
    Next
    Exit Sub
failed:
    Open folder & "/failed.txt" For Output As #1
    Print #1, Error$ & " at line " & Erl
    Close #1
End Sub

Sub Fill(source As String, target As String)
    book = StarDesktop.loadComponentFromURL(source, "_blank", 0, Array(Setting("Hidden", True)))
    sheet = book.Sheets.getByName("Queue")
    used = sheet.createCursor()
    used.gotoEndOfUsedArea(False)
    lastColumn = used.RangeAddress.EndColumn
    lastRow = used.RangeAddress.EndRow
    For column = 0 To lastColumn
        If sheet.getCellByPosition(column, 0).String = "feature: age" Then age = column
    Next
    ' The verdict follows from what the row shows, and not from its item or its place.
    verdicts = Array("approve", "Decline", "cannot tell", "")
    For row = 1 To lastRow
        sheet.getCellByPosition(1, row).String = verdicts(CInt(sheet.getCellByPosition(age, row).String) Mod 4)
    Next
    Dim byVerdict(0) As New com.sun.star.table.TableSortField
    byVerdict(0).Field = 1
    byVerdict(0).IsAscending = True
    sheet.getCellRangeByPosition(0, 1, lastColumn, lastRow).sort(Array(Setting("SortFields", byVerdict())))
    SaveAs(book, target & ".xlsx", "Calc MS Excel 2007 XML", "")
    SaveAs(book, target & ".ods", "calc8", "")
    SaveAs(book, target & ".csv", "Text - txt - csv (StarCalc)", COMMAS)
    SaveAs(book, target & "-semicolons.csv", "Text - txt - csv (StarCalc)", "59,34,1,1")
    book.close(True)

    ' Opening the CSV file again turns ids into numbers, dates and formulas.
    csv = Array(Setting("Hidden", True), Setting("FilterName", "Text - txt - csv (StarCalc)"), Setting("FilterOptions", COMMAS))
    book = StarDesktop.loadComponentFromURL(target & ".csv", "_blank", 0, csv)
    SaveAs(book, target & "-reopened.xlsx", "Calc MS Excel 2007 XML", "")
    SaveAs(book, target & "-reopened.ods", "calc8", "")
    SaveAs(book, target & "-reopened.csv", "Text - txt - csv (StarCalc)", COMMAS)
    book.close(True)
End Sub

Sub SaveAs(book, target As String, filter As String, options As String)
    book.storeToURL(target, Array(Setting("FilterName", filter), Setting("FilterOptions", options)))
End Sub

Function Setting(key As String, value)
    Dim own As New com.sun.star.beans.PropertyValue
    own.Name = key
    own.Value = value
    Setting = own
End Function
