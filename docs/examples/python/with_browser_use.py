# ANONYMIZED_TELEMETRY=false python with_browser_use.py "$(conifer cdp-url work/research)" MODEL 'Read my inbox'
import asyncio
import sys

from browser_use import Agent, Browser, ChatOpenAI

cdp_url, model, task = sys.argv[1:]
agent = Agent(task=task, llm=ChatOpenAI(model=model), browser=Browser(cdp_url=cdp_url), use_judge=False)
print(asyncio.run(agent.run()).final_result())
