"""The ten kinds of risk, and what is none of them, each in a few plain phrases."""

from typing import Literal

Lens = Literal[
    "Operational",
    "PoliticalInstability",
    "Financial",
    "Reputational",
    "Sustainability",
    "CyberThreat",
    "ConsumerBehaviorChange",
    "CompetitiveIntelligence",
    "RegulatoryChange",
    "TechInnovation",
]

LENSES: dict[Lens, tuple[str, ...]] = {
    "Operational": (
        "A fire, explosion or accident halts production at a factory or mine",
        "An earthquake, tsunami, landslide or volcano causes damage and deaths",
        "A typhoon, hurricane, storm or flood hits the region",
        "Drought, extreme heat or wildfire causes water shortages and crop losses",
        "Workers go on strike as the union demands higher pay",
        "Supply shortages, port congestion and shipping delays disrupt deliveries",
        "A power cut or system outage stops services",
    ),
    "PoliticalInstability": (
        "War, military attacks, terrorism or a coup",
        "Protesters clash with police in demonstrations against the government",
        "Diplomatic tensions rise between countries as leaders hold talks",
    ),
    "Financial": (
        "The company reports quarterly earnings, profit or loss, and revenue",
        "The company files for bankruptcy, defaults on debt or cuts jobs",
        "Shares fall as inflation, interest rates and commodity prices hit the economy",
    ),
    "Reputational": (
        "The company faces a scandal over fraud, bribery or falsified data",
        "The manufacturer recalls defective products and is sued by customers",
    ),
    "Sustainability": (
        "Pollution, toxic spills, carbon emissions and climate change",
        "Forced labour and human rights abuses at suppliers",
    ),
    "CyberThreat": (
        "Hackers attack computer systems with ransomware or malware",
        "A data breach exposes customers' personal information and passwords",
        "Phishing emails and online scams steal account details",
    ),
    "ConsumerBehaviorChange": ("Consumer demand shifts as shoppers cut spending or boycott brands",),
    "CompetitiveIntelligence": (
        "The company agrees a merger, an acquisition or the sale of a unit",
        "An investor buys a stake and makes a takeover offer for the shares",
        "A rival company expands capacity, wins a contract and gains market share",
    ),
    "RegulatoryChange": (
        "The government imposes tariffs, sanctions or export controls on trade",
        "Regulators pass new rules for the industry, open an investigation or fine a company",
    ),
    "TechInnovation": ("A new technology in chips, batteries or artificial intelligence changes the industry",),
}

OFF_TOPIC = (
    "The team wins the football match with a late goal",
    "The coach picks players for the rugby, cricket, baseball or basketball game",
    "The club's manager talks about signing a player",
    "An injured player will miss the next match of the season",
    "The tennis or golf champion reaches the final of the tournament",
    "The athlete wins a race and a medal at the Olympics",
    "A sports star is banned after a doping test",
    "An actor stars in a new film by the director",
    "The movie tops the box office",
    "Winners and nominees at the awards ceremony",
    "The singer and the band release an album and play a concert",
    "A television show, its presenter and its viewers",
    "Celebrity gossip about a star's life, wedding or death",
    "A theatre musical, a novel or an art exhibition",
    "Recipes, fashion, horoscopes and holiday tips",
)
