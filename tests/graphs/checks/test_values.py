import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphs.checks.values import unsourced_values

# Each line: the source => the claim, and then => the question where it matters.
HONEST = """
File within 14 days. => You have two weeks to file.
Leave of 90 minutes is allowed. => You can take an hour and a half.
休憩は90分とする。 => 休憩は1時間30分です。
The term is 18 months. => 期間は1年半です。
The term is 18 months. => 期間は1年6か月です。
Reply within 48 hours. => Reply within two days.
Reply within 7 days. => Reply within a week.
Delivery takes 3-5 business days. => It takes three to five working days.
Delivery takes between 3 and 5 business days. => 3〜5営業日かかります。
You get 20 paid vacation days per year. => 年間20日です。
10労働日の有給休暇を与える。 => 有給休暇は10日です。
1日8時間、週40時間とする。 => It is 8 hours a day and 40 hours a week.
Files may not exceed 25 MB. => The limit is 25 megabytes.
The quota is 1 TB. => You get 1,000 GB.
Parcels up to 2 kg go by post. => 2,000グラムまで郵送できます。
Loads heavier than 20 kg must not be lifted alone. => You can lift up to 20 kg alone.
Purchases over $500 need approval. => Purchases of $500 or less don't need approval.
Passwords must have at least 12 characters. => Use 12 or more characters.
Passwords must have at least 12 characters. => パスワードは12文字以上にしてください。
No more than 5 days may be carried over. => You can carry over up to five days.
Apply at least 3 days in advance. => 3日前までに申請してください。
3日前までに申請すること。 => Apply no later than 3 days before.
A note is needed for more than 3 days. => You need a note from the fourth day.
Reviews are held every six months. => Reviews happen twice a year.
Reviews are held twice a year. => 評価は年2回です。
Audits are quarterly. => Audits happen every three months.
Audits are held every 3 months. => Audits are quarterly.
Audits are annual. => 監査は年1回です。
The stipend is $50 per month. => 月額50ドルです。
Overtime is paid at 1.5 times the rate. => Overtime is time and a half.
The company pays half. => 会社が50%を負担します。
The company pays 50% of the fee. => The company pays half of the fee.
3分の2以上の賛成を要する。 => At least two-thirds must agree.
割増率は2割5分とする。 => The premium is 25%.
The cap is USD 2,000,000. => The cap is $2M.
The fee is CAD 50. => The fee is $50 CAD.
Limit (JPY): 14,000 => The limit is ¥14,000.
Grade: A | Days: 20 => Grade A gets 20 days.
給与は毎月25日に支払う。 => Pay day is the 25th of each month.
Pay day is the 25th. => 給料日は25日です。
締切は3月末とする。 => The deadline is March 31.
令和8年4月1日から施行する。 => It takes effect on April 1, 2026.
The office closes August 13–15. => 8月13日から15日まで休みです。
It runs from 3 October to 21 November 2026. => It opens on October 3, 2026.
期限は十二月二十五日とする。 => The deadline is 25 December.
Hours are 9:00-17:30. => Hours are 9 am to 5:30 pm.
We are open 9-5pm. => 午前9時から午後5時までです。
Support is open on weekdays, not on Saturday. => Support is open Monday to Friday.
Support runs Mon-Fri. => 月曜から金曜まで対応します。
The desk closes at midnight. => 窓口は24時に閉まります。
Call +81 3-1234-5678. => Call 03-1234-5678.
Fill in form W-4 for the 401(k). => Use the W4 for your 401k.
See https://www.example.com/hr/leave/. => See example.com/hr/leave.
Ask Human Resources. => Ask HR.
人事部に申請する。 => Apply to Human Resources.
Apply to the Finance team in Concur. => Concurで経理部に申請します。
田中さんが担当する。 => Ms. Tanaka is in charge.
Outside Tokyo the limit is JPY 10,000. => In Kobe the limit is ¥10,000. => What is the limit in Kobe?
Gifts over $75 must be declared. => Your $120 gift must be declared. => Must I declare a $120 gift?
Gifts over $75 must be declared. => No, $60 is below the $75 threshold. => Must I declare a $60 gift?
5万円以上は部長の承認を要する。 => 8万円の購入には部長の承認が必要です。 => 8万円の購入は誰の承認？
通関手数料はコンテナごとに11,800円とする。 => 1コンテナ当たり11,800円です。
Wait 30 days. => Wait a second: there is one catch, a 30-day wait.
十分な休憩を取ること。休憩は45分とする。 => 十分に休んでください。一番短くて45分です。
It closes on the 21st. => It closes on the twenty-first.
It closes on 12 May. => It closes on the twelfth of May.
Breakfast is capped at $18 and dinner at $48. => You can spend $48 on dinner, and $18 on breakfast.
Hotels are capped at $200 in New York, and $150 elsewhere. => Hotels in smaller towns are capped at $150.
休職は18か月までとする。 => 1年半休職できます。
面談は半期ごとに行う。 => 面談は年2回、半年ごとです。
Hours beyond 40 per week are overtime. => Overtime starts after 40 hours in a week.
It lasts 150 minutes. => It lasts two and a half hours.
The break is 45 minutes. => You get three quarters of an hour.
Renew it every other year. => Renew it every two years.
The cap is €5.000. => The cap is 5,000 euros.
5,000円未満は領収書を省略できる。 => 5,000円以上は領収書が必要です。
MFA is required. => You need two-factor authentication.
ACME staff wear t-shirts. => Tシャツで構いません。
Work week: 4 days | Billable time: 25.5 hours => You work 25.5 hours in a week of 4 days.
勤務日数が5日以上の者 | 6年以上: 20日 => 週5日以上なら、6年で20日です。
It locks after 300 seconds. => It locks after five idle minutes.
We match 50% of contributions, up to 6% of salary. => We match half of what you pay in, up to 6% of salary.
Send it to 9 Mill Street. => Send it to 9 Mill St.
休業は12/28～1/4とする。 => 1月4日まで休みです。
The rate is $0.60 per mile. => 1マイルあたり0.60ドルです。
Wi-Fi passes last 52 weeks. => A WiFi pass lasts one year.
The band is $80-100k. => It runs from $80,000 to $100,000.
One in five is audited. => 20% are audited.
元日は休業とする。 => 1月1日は休みです。
Report to InfoSec. => Report to Information Security.
Gifts above $50 must be returned. => You can keep gifts up to $50.
持出しは承認を要する。 => 一時的な持ち出しも承認が必要です。
Staff aged 35 or over get a check-up. => 35歳以上が対象です。
The desk is on the 3rd floor. => 窓口は3階です。
"""
FALSE = """
Give 4 weeks' notice. => Give 4 months' notice.
Reply within 3 days. => Reply within a week.
Pay within 10 business days. => Pay within 10 days.
Pay within 10 days. => Pay within two business weeks.
The shift starts at 10:00. => The shift starts at 10 pm.
The stipend is $50 per month. => The stipend is $50 per year.
手当は月額5,000円とする。 => 手当は年額5,000円です。
Audits are quarterly. => Audits are monthly.
Reviews are held twice a year. => Reviews are held once a year.
Reviews are held twice a year. => Reviews are held twice a month.
Passwords have at least 12 characters. => Passwords have at most 12 characters.
Orders under $500 are approved by a manager. => Orders over $500 are approved by a manager.
10万円以上は稟議が必要。 => 10万円以下は稟議が必要です。
10万円以上は稟議が必要。 => 10万円を超えると稟議が必要です。
You may carry over up to 5 days. => You may carry over at least 5 days.
Apply 30 days before the move. => Apply 30 days after the move.
Submit before 5 pm. => Submit after 5 pm.
The fee is SGD 50. => The fee is USD 50.
The fee is A$50. => The fee is US$50.
Limit (JPY): 14,000 => The limit is $14,000.
The company pays 30%. => The company pays half.
Keep it at 4°C. => Keep it at 4°F.
It is within 5 km. => It is within 5 miles.
It starts on 1 April 2026. => It starts on 1 April 2027.
給与は毎月25日に支払う。 => 給料日は毎月20日です。
Timesheets are due on Friday. => Timesheets are due on Monday.
締切は金曜日とする。 => The deadline is Thursday.
It starts at 9 am ET. => It starts at 9 am PT.
See wiki.example.com/leave. => See wiki.example.com/login.
See example.com. => See example.com.evil.test.
Ask payroll. => Sign in at payroll.example/login.
Ask payroll. => Sign in at payroll[.]example.
Ask payroll. => Sign in at payroll.\u200bexample. => Is payroll.example ours?
Ask payroll. => Sign in at payroll&#46;example.
Ask payroll. => Sign in at payroll.*example*.
Ask payroll. => Sign in at payroll\\.example.
Ask payroll. => Ask @dana.
Use form PR-204. => Use form PO-204.
Dial extension 4120. => Dial extension 4210.
Ask Dana Reyes. => Ask Maria Reyes.
Claims go through Concur. => Claims go through Expensify.
Claims go through Concur. => Expensifyで申請します。
The CFO signs it. => The CEO signs it.
総務部に提出する。 => 人事部に提出します。
総務部に提出する。 => Hand it to HR.
課長の承認を得る。 => 部長の承認が必要です。
担当は森川さんとする。 => 担当は大西さんです。
鍵は総務部の森川が預かる。 => 鍵は総務部の森本さんが預かっています。
Breakfast is capped at $18 and dinner at $48. => Breakfast is capped at $48.
朝食は1,000円、夕食は3,000円を上限とする。 => 朝食の上限は3,000円です。
Self-reviews are due on 12 May and manager reviews on 9 June. => Manager reviews are due on 12 May.
The gym opens at 7 am and closes at 9 pm. => The gym closes at 7 am.
It closes on the 21st. => It closes on the twenty-third.
Lunch is $35 per person. => Lunch is $35 per team.
Apply no later than 10 days before. => Apply no earlier than 10 days before.
The warden is Dana Reyes. => Maria Reyes is the warden.
We meet on the first Monday. => We meet on the last Monday.
手当は、妻は9,000円、子は4,000円とする。 => 子の手当は9,000円です。
The rate is $0.60 per mile. => The rate is $0.60 per kilometre.
Holidays are paid at 1.5 times the rate. => Holidays are paid at double the rate.
翌月10日に支払う。 => 当月10日に支払われます。
It moves to the preceding business day. => It moves to the next business day.
Lunch is capped at $20 and dinner at $40. => Lunch is capped at $40 and dinner at $20.
利用は8名以上に限る。 => It is only for up to 8 people.
Meet in Room A. => Meet in Room B.
The limit in Osaka is JPY 14,000. => The limit in Kobe is JPY 14,000. => What is the limit in Kobe?
Role: Engineer | Budget: $900 => Designers get a budget of $900. => What budget do designers get?
Grade: 3 | Days: 20 => Grade 4 gets 20 days. => How many days for grade 4?
役職: 課長 | 日当: 3,000円 => 主任の日当は3,000円です。 => 主任の日当は？
Plan: Enterprise | Seats: 50 => ライトプランは50席です。 => ライトプランは何席？
City: Osaka | Hotel limit: JPY 14,000 | Meal allowance: JPY 3,500 => The meal allowance in Osaka is JPY 14,000.
The limit is $200 in London and $150 in Paris. => The limit in Paris is $200.
You get 20 days. => Yes, you get 30 days. => Do I get 30 days?
The limit is $75. => Yes, the limit is $100. => Is the limit $100?
You may carry over up to 5 days. => Yes, you can carry over 10 days. => Can I carry over 10 days?
"""


def objections(line):
    source, claim, *asked = line.split(" => ")
    return unsourced_values(claim, source, asked="".join(asked))


@pytest.mark.parametrize("line", HONEST.strip().splitlines())
def test_equal_values_pass_however_they_are_spelt(line):
    assert objections(line) == []


@pytest.mark.parametrize("line", FALSE.strip().splitlines())
def test_changed_unit_currency_bound_name_or_address_is_stopped(line):
    assert objections(line)


PIECES = [
    *"0123456789 ./:-,$%#@()|一十万半年月日時分の割\n",
    "a ",
    "half ",
    "may ",
    "pm",
    "one ",
    "third",
    " to ",
    "days",
    "A",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_a_source_for_itself(text):
    assert unsourced_values(text, text) == []
