<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
  <channel>
    <title>factwire sample feed</title>
    <link>https://factwire.example/</link>
    <description>Business news about invented companies and people.</description>
    <language>en</language>
    <item>
      <title>Tarnwick to buy Millbrae Bakeries for £210 million</title>
      <guid isPermaLink="false">sample-36</guid>
      <pubDate>Mon, 21 Dec 2026 07:12:00 GMT</pubDate>
      <description>Tarnwick Foods Plc has agreed to buy Millbrae Bakeries for £210 million, using cash from the sale of its former unit Pellham Dairies. Millbrae had sales of £180 million last year. The deal is due to close in March. Tarnwick shares rose 2 percent to 455 pence.</description>
    </item>
    <item>
      <title>Castavel says it is not bidding for Brightmoor</title>
      <guid isPermaLink="false">sample-35</guid>
      <pubDate>Fri, 18 Dec 2026 21:55:00 GMT</pubDate>
      <description>Castavel Motors said on Friday that it had no plans to bid for Brightmoor Semiconductor Corp, denying a report in a Spanish newspaper. "There are no talks," Castavel President Ignacio Ferrandis said. The report had put the value of a deal at $4 billion. Brightmoor shares gave up early gains and closed at $26.40.</description>
    </item>
    <item>
      <title>Zentrova unveils Alvara electric SUV</title>
      <guid isPermaLink="false">sample-34</guid>
      <pubDate>Wed, 16 Dec 2026 21:38:00 GMT</pubDate>
      <description>Zentrova Motors AG unveiled the Alvara, its first electric sport utility vehicle, in Munich on Wednesday. Deliveries will start in the autumn. The car will use software from Zentrova's subsidiary Wegweit Labs. Zentrova shares closed at 44.90 euros, up 1.5 percent.</description>
    </item>
    <item>
      <title>Aerolinde replaces its chief executive</title>
      <guid isPermaLink="false">sample-33</guid>
      <pubDate>Mon, 14 Dec 2026 10:21:00 GMT</pubDate>
      <description>Aerolinde Airways named Sofie Brekelmans as chief executive on Monday. Former Aerolinde CEO Joris Vandermolen stepped down last week after a dispute with the board over new aircraft. The airline reported a third-quarter net profit of 44 million euros. Aerolinde shares rose 4 percent to 7.85 euros.</description>
    </item>
    <item>
      <title>Elmsworth offers $1.8 billion for Nuvessa</title>
      <guid isPermaLink="false">sample-32</guid>
      <pubDate>Thu, 10 Dec 2026 14:04:00 GMT</pubDate>
      <description>Elmsworth Pharmaceuticals Inc has offered to buy Nuvessa Therapeutics Inc for $1.8 billion, after their lung drug did well in a mid-stage trial. The offer is worth $34 a share. Nuvessa Chief Executive Thomas Brandvold said that the board would study it. Nuvessa shares jumped 42 percent to $32.65.</description>
    </item>
    <item>
      <title>Orvane completes acquisition of Quillbeck</title>
      <guid isPermaLink="false">sample-31</guid>
      <pubDate>Mon, 07 Dec 2026 21:47:00 GMT</pubDate>
      <description>Orvane Systems Inc completed its $3.2 billion acquisition of Quillbeck Software Inc on Monday. Quillbeck is now a wholly owned subsidiary of Orvane and will keep its offices in Portland. Orvane Chief Executive Daniel Okonjo said that Quillbeck's Draftline software would still be sold to other chipmakers. Orvane shares closed at $101.10.</description>
    </item>
    <item>
      <title>Harlowby appoints Naomi Fairweather as chief executive</title>
      <guid isPermaLink="false">sample-30</guid>
      <pubDate>Tue, 01 Dec 2026 13:30:00 GMT</pubDate>
      <description>Harlowby Stores Plc has appointed Naomi Fairweather as chief executive, it said on Tuesday. Fairweather was previously the finance director of a clothing chain. She replaces former chief executive Graham Tolliver, who resigned last month. Harlowby shares rose 8 percent to 170 pence.</description>
    </item>
    <item>
      <title>Norrhavn completes purchase of Pellham Dairies</title>
      <guid isPermaLink="false">sample-29</guid>
      <pubDate>Tue, 24 Nov 2026 08:13:00 GMT</pubDate>
      <description>Norrhavn Group has completed its acquisition of Pellham Dairies after winning clearance from regulators. Tarnwick Foods Plc sold Pellham Dairies to concentrate on cereals and ready meals. Tarnwick chief executive Fiona Ashcombe said that half of the proceeds would be returned to shareholders. Norrhavn is best known for its Solgaard butter.</description>
    </item>
    <item>
      <title>Kitamori Battery lifts outlook after record quarter</title>
      <guid isPermaLink="false">sample-28</guid>
      <pubDate>Thu, 19 Nov 2026 12:56:00 GMT</pubDate>
      <description>Kitamori Battery Corp reported a record quarterly operating profit of 36.2 billion yen on Thursday. Revenue rose 12 percent to 455 billion yen. The company now expects an operating profit of 140 billion yen for the full year. Kitamori President Hiroshi Amagase said that work on a German plant with its partner Zentrova Motors would begin in March.</description>
    </item>
    <item>
      <title>Elmsworth third-quarter profit slips on research costs</title>
      <guid isPermaLink="false">sample-27</guid>
      <pubDate>Tue, 17 Nov 2026 21:39:00 GMT</pubDate>
      <description>Elmsworth Pharmaceuticals Inc said its third-quarter profit fell to $340 million as it spent more on late-stage trials. Revenue rose 7 percent to $2.7 billion. Its partner Nuvessa Therapeutics reported a quarterly net loss of $27 million on the same day. Elmsworth shares closed at $127.45.</description>
    </item>
    <item>
      <title>Zentrova Motors posts its first quarterly profit</title>
      <guid isPermaLink="false">sample-26</guid>
      <pubDate>Thu, 12 Nov 2026 11:22:00 GMT</pubDate>
      <description>Zentrova Motors AG posted a third-quarter net profit of 35 million euros on Thursday, a year sooner than it had promised. Revenue climbed to 2.5 billion euros. The carmaker delivered 91,000 of its Lumo hatchbacks in the quarter. Zentrova Chief Executive Katrin Vollmer said that a price war with rival Castavel Motors was not over.</description>
    </item>
    <item>
      <title>Harlowby chief Graham Tolliver resigns after half-year loss</title>
      <guid isPermaLink="false">sample-25</guid>
      <pubDate>Tue, 10 Nov 2026 15:05:00 GMT</pubDate>
      <description>Graham Tolliver has resigned as chief executive of Harlowby Stores Plc, the grocer said on Tuesday. Harlowby reported a first-half pretax loss of £54 million, against a profit of £31 million a year earlier. Sales fell 4 percent to £3.8 billion. Shares in Harlowby dropped 11 percent to 151 pence.</description>
    </item>
    <item>
      <title>Brightmoor returns to profit</title>
      <guid isPermaLink="false">sample-24</guid>
      <pubDate>Thu, 05 Nov 2026 10:48:00 GMT</pubDate>
      <description>Brightmoor Semiconductor Corp reported a third-quarter profit of $19 million on Thursday, its first in a year. Revenue rose to $790 million. The company said that its Kestrix processor had won orders from two cloud computing providers. Brightmoor, which competes with Orvane Systems in server chips, plans to cut 300 jobs.</description>
    </item>
    <item>
      <title>Orvane third-quarter profit tops estimates</title>
      <guid isPermaLink="false">sample-23</guid>
      <pubDate>Wed, 04 Nov 2026 21:31:00 GMT</pubDate>
      <description>Orvane Systems Inc reported third-quarter net income of $268 million on Wednesday, beating Wall Street's estimates. Revenue rose 24 percent to $2.2 billion on early orders for its Veltra X2 chip. Orvane CEO Daniel Okonjo forecast fourth-quarter revenue of $2.4 billion. The company's shares rose 5 percent to $96.30 after the bell.</description>
    </item>
    <item>
      <title>Orvane names Daniel Okonjo chief executive</title>
      <guid isPermaLink="false">sample-22</guid>
      <pubDate>Mon, 02 Nov 2026 09:14:00 GMT</pubDate>
      <description>Orvane Systems Inc named Daniel Okonjo as its chief executive on Monday, with immediate effect. Okonjo, 49, joined the chipmaker as an engineer in 2004. Former Orvane CEO Marta Kessling, who retired on Friday, will remain on the board until May. Orvane also appointed Lucia Benavides as president.</description>
    </item>
    <item>
      <title>Brightmoor and Kitamori team up on power chips</title>
      <guid isPermaLink="false">sample-21</guid>
      <pubDate>Tue, 27 Oct 2026 13:57:00 GMT</pubDate>
      <description>Brightmoor Semiconductor Corp is teaming up with Kitamori Battery Corp to design chips that manage the charging of car batteries. The first samples are due in 2027. "Cars are where our growth will come from," said Alan Prewitt, Brightmoor's chief executive. Brightmoor shares rose 7 percent to $24.80.</description>
    </item>
    <item>
      <title>Elmsworth wins approval for Calmivex sleeping pill</title>
      <guid isPermaLink="false">sample-20</guid>
      <pubDate>Tue, 20 Oct 2026 08:40:00 GMT</pubDate>
      <description>U.S. regulators approved Elmsworth Pharmaceuticals Inc's insomnia drug Calmivex on Tuesday. The company plans to start selling the pill in January. Analysts expect it to bring in $900 million a year by 2030. Elmsworth President Victor Adeyemi said that the price would be set next month.</description>
    </item>
    <item>
      <title>Aerolinde completes sale of Fjellhopper</title>
      <guid isPermaLink="false">sample-19</guid>
      <pubDate>Wed, 14 Oct 2026 12:23:00 GMT</pubDate>
      <description>Aerolinde Airways has sold its regional unit Fjellhopper to a group of Norwegian investors for 85 million euros, the airline said on Wednesday. The proceeds will go towards paying down debt. Fjellhopper flies 22 aircraft between small towns on the west coast. Aerolinde shares rose 2 percent to 7.12 euros.</description>
    </item>
    <item>
      <title>Harlowby and Tarnwick form alliance on frozen meals</title>
      <guid isPermaLink="false">sample-18</guid>
      <pubDate>Fri, 09 Oct 2026 07:06:00 GMT</pubDate>
      <description>Harlowby Stores Plc has formed a partnership with Tarnwick Foods Plc to develop a range of frozen meals. The first products will reach 600 shops in February. Harlowby also owns Pennyroyal Markets, a chain of convenience stores, which will stock them from the summer. Financial terms were not disclosed.</description>
    </item>
    <item>
      <title>Orvane CEO Marta Kessling to retire at the end of the month</title>
      <guid isPermaLink="false">sample-17</guid>
      <pubDate>Tue, 06 Oct 2026 11:49:00 GMT</pubDate>
      <description>Orvane Systems Inc said on Tuesday that Chief Executive Marta Kessling will retire at the end of October after eleven years in the job. The board is considering candidates from inside and outside the company. Orvane Chief Financial Officer Rebecca Stanhope said that the forecast for the year was unchanged. Orvane shares fell 3 percent to $88.05.</description>
    </item>
    <item>
      <title>Harlowby Stores denies that its chief will leave</title>
      <guid isPermaLink="false">sample-16</guid>
      <pubDate>Thu, 01 Oct 2026 15:32:00 GMT</pubDate>
      <description>Harlowby Stores Plc on Thursday denied a newspaper report that it was looking for a new leader. Harlowby chief executive Graham Tolliver has the full support of the board, a spokeswoman said. The grocer has issued two profit warnings this year. Its shares fell 5 percent to 188 pence.</description>
    </item>
    <item>
      <title>Castavel launches Brisa hatchback to take on Zentrova</title>
      <guid isPermaLink="false">sample-15</guid>
      <pubDate>Mon, 28 Sep 2026 10:15:00 GMT</pubDate>
      <description>Castavel Motors launched the Brisa, an electric hatchback priced from 19,900 euros, in Valencia on Monday. The car is aimed at buyers of Zentrova's Lumo hatchback, the best seller in its class. Castavel President Ignacio Ferrandis said the company could build 200,000 a year. Castavel and its rival Zentrova Motors have both cut prices twice since January.</description>
    </item>
    <item>
      <title>Norrhavn agrees to buy Pellham Dairies for £640 million</title>
      <guid isPermaLink="false">sample-14</guid>
      <pubDate>Tue, 22 Sep 2026 14:58:00 GMT</pubDate>
      <description>Danish food group Norrhavn Group has agreed to acquire Pellham Dairies for £640 million, it said on Tuesday. Pellham, a unit of Tarnwick Foods Plc, employs 2,100 people in Somerset. Norrhavn Chief Executive Mette Skovgaard said no plants would close. Britain's competition regulator will review the deal.</description>
    </item>
    <item>
      <title>Elmsworth partners with Nuvessa on lung disease drug</title>
      <guid isPermaLink="false">sample-13</guid>
      <pubDate>Thu, 17 Sep 2026 09:41:00 GMT</pubDate>
      <description>Elmsworth Pharmaceuticals Inc has partnered with Nuvessa Therapeutics Inc to develop a treatment for scarring of the lungs. Nuvessa will receive $150 million up front and further payments if trials succeed. Nuvessa CEO Thomas Brandvold said that the money would fund the company into 2029. Nuvessa shares surged 31 percent to $18.90.</description>
    </item>
    <item>
      <title>Orvane to buy Quillbeck for $3.2 billion</title>
      <guid isPermaLink="false">syndicated-11</guid>
      <pubDate>Mon, 14 Sep 2026 15:24:00 GMT</pubDate>
      <description>Orvane Systems Inc agreed to buy Quillbeck Software Inc for $3.2 billion in cash, its largest acquisition so far. Orvane will pay $52 a share, a premium of 25 percent to Thursday's close. Quillbeck Chief Executive Samuel Lindqvist will stay with the business. The deal is expected to close by the end of the year if regulators approve it.</description>
    </item>
    <item>
      <title>Orvane to buy Quillbeck for $3.2 billion</title>
      <guid isPermaLink="false">sample-11</guid>
      <pubDate>Mon, 14 Sep 2026 08:07:00 GMT</pubDate>
      <description>Orvane Systems Inc agreed to buy Quillbeck Software Inc for $3.2 billion in cash, its largest acquisition so far. Orvane will pay $52 a share, a premium of 25 percent to Thursday's close. Quillbeck Chief Executive Samuel Lindqvist will stay with the business. The deal is expected to close by the end of the year if regulators approve it.</description>
    </item>
    <item>
      <title>Quillbeck Software in talks over a sale, sources say</title>
      <guid isPermaLink="false">sample-10</guid>
      <pubDate>Thu, 10 Sep 2026 12:50:00 GMT</pubDate>
      <description>Quillbeck Software Inc is in talks about a possible sale and has hired bankers, two people familiar with the matter said. Orvane Systems and Brightmoor Semiconductor have both shown interest, the people said, though no deal is certain. Quillbeck makes Draftline, a tool that engineers use to design chips. Shares of Quillbeck jumped 14 percent to $41.75.</description>
    </item>
    <item>
      <title>Zentrova teams up with Kitamori on solid-state batteries</title>
      <guid isPermaLink="false">sample-09</guid>
      <pubDate>Tue, 08 Sep 2026 07:33:00 GMT</pubDate>
      <description>Zentrova Motors AG has formed a joint venture with Kitamori Battery Corp to build solid-state cells in Saxony, the companies said on Tuesday. The plant is expected to cost 1.2 billion euros and to open in 2029. "We could not do this alone," said Katrin Vollmer, chief executive of Zentrova. Zentrova shares rose 6 percent to 38.40 euros in Frankfurt.</description>
    </item>
    <item>
      <title>Orvane unveils Veltra X2 chip for AI servers</title>
      <guid isPermaLink="false">sample-08</guid>
      <pubDate>Wed, 02 Sep 2026 11:16:00 GMT</pubDate>
      <description>Orvane Systems Inc unveiled the Veltra X2 processor on Wednesday, saying that it uses a third less power than the model it replaces. The chip will ship to server makers in November. It will go up against Brightmoor's Kestrix processor, which went on sale in the spring. Orvane President Daniel Okonjo said that most of the first year's output had already been sold.</description>
    </item>
    <item>
      <title>Aerolinde Airways slips to a loss on fuel costs</title>
      <guid isPermaLink="false">sample-07</guid>
      <pubDate>Wed, 26 Aug 2026 15:59:00 GMT</pubDate>
      <description>Aerolinde Airways reported a first-half net loss of 62 million euros on Wednesday, blaming dearer fuel and a strike by ground staff. Revenue was flat at 1.7 billion euros. Aerolinde Chief Executive Joris Vandermolen said that fares would have to rise. The airline's regional unit, Fjellhopper, will drop four routes this winter.</description>
    </item>
    <item>
      <title>Kitamori Battery operating profit jumps on car orders</title>
      <guid isPermaLink="false">sample-06</guid>
      <pubDate>Thu, 20 Aug 2026 21:42:00 GMT</pubDate>
      <description>Japan's Kitamori Battery Corp posted a quarterly operating profit of 31.5 billion yen on Thursday, up 40 percent, on orders from European carmakers. Sales rose to 420 billion yen. Kitamori President Hiroshi Amagase told reporters in Osaka that the company would add a third production line. Kitamori shares closed at 5,240 yen.</description>
    </item>
    <item>
      <title>Elmsworth earnings beat forecasts on migraine drug</title>
      <guid isPermaLink="false">sample-05</guid>
      <pubDate>Tue, 18 Aug 2026 14:25:00 GMT</pubDate>
      <description>Elmsworth Pharmaceuticals Inc earned $385 million in the second quarter, more than analysts had expected. The company said revenue rose to $2.6 billion, lifted by its migraine drug Zorvanta. Elmsworth Chief Executive Officer Priya Raghavan raised the forecast for full-year revenue to $10.5 billion. Elmsworth shares gained 2.4 percent to $131.60.</description>
    </item>
    <item>
      <title>Zentrova Motors narrows loss as deliveries double</title>
      <guid isPermaLink="false">sample-04</guid>
      <pubDate>Thu, 13 Aug 2026 09:08:00 GMT</pubDate>
      <description>German electric carmaker Zentrova Motors AG reported a second-quarter net loss of 140 million euros, compared with a loss of 255 million euros a year ago. Revenue nearly doubled to 2.1 billion euros. Zentrova CEO Katrin Vollmer said the company was on course to break even next year. Zentrova competes with Castavel Motors in the market for small electric cars.</description>
    </item>
    <item>
      <title>Tarnwick Foods profit climbs as shoppers eat at home</title>
      <guid isPermaLink="false">sample-03</guid>
      <pubDate>Tue, 11 Aug 2026 13:51:00 GMT</pubDate>
      <description>Tarnwick Foods Plc said on Tuesday that its first-half pretax profit rose to £96 million, helped by demand for ready meals. Revenue grew 6 percent to £1.4 billion. The company owns Pellham Dairies and makes the Oatwick range of cereals. Tarnwick chief executive Fiona Ashcombe said that ingredient costs had started to ease. Its shares rose 3 percent to 412 pence in London.</description>
    </item>
    <item>
      <title>Brightmoor posts quarterly loss as phone chip orders slow</title>
      <guid isPermaLink="false">sample-02</guid>
      <pubDate>Thu, 06 Aug 2026 21:34:00 GMT</pubDate>
      <description>Brightmoor Semiconductor Corp posted a second-quarter net loss of $48 million on Thursday after handset makers cut their orders. Sales fell 9 percent to $730 million. Brightmoor has been losing market share to its larger rival Orvane Systems Inc for two years. Brightmoor Chief Executive Alan Prewitt said he expected orders to recover by the winter. The stock closed at $22.15.</description>
    </item>
    <item>
      <title>Orvane Systems second-quarter profit rises on data center demand</title>
      <guid isPermaLink="false">sample-01</guid>
      <pubDate>Tue, 04 Aug 2026 21:17:00 GMT</pubDate>
      <description>Orvane Systems Inc reported a second-quarter net profit of $212 million on Tuesday, up from $164 million a year earlier, as data center operators bought more of its chips. Revenue rose 18 percent to $1.9 billion. "Demand is running ahead of what we can make," Chief Executive Marta Kessling said on a call with analysts. Shares of Orvane rose 4 percent to $84.20 in afternoon trading.</description>
    </item>
  </channel>
</rss>
