# Model-written and model-labelled. None is among the messages that the index learned from.
question:
- How do I export my data to CSV?
- Is there a way to change my delivery address
- What time does the shop open on Sundays?
- Can I use two accounts on one phone?
- does this come in blue
- Where do I find the API key?
- Which plan includes phone support?
- Do you ship to Norway?
complaint:
- I have waited three weeks and nobody has replied. This is unacceptable.
- Your driver was rude and left the box in the rain
- Charged twice again, worst service ever
- The food was cold and the waiter ignored us
- I am very disappointed with the quality
- Still no refund after a month of promises
- The room was filthy and noisy
- You people keep hanging up on me
praise:
- Thanks so much, the team was brilliant
- Love the new design, great job
- Best support I have had in years
- Arrived early and works beautifully
- Maria was so helpful and kind
- Five stars, would recommend to anyone
- This app saves me hours every week
- Really impressed with the quality
bug report:
- The app crashes when I tap save
- NullPointerException on startup after upgrading to 2.3
- The export button does nothing in Firefox
- Dates are shown wrong in the calendar view
- Login page returns a 500 error
- Sync fails with timeout on large files
- The screen goes blank after rotating the phone
- Search results are duplicated since the last update
feature request:
- It would be great to have a dark mode
- Please add support for SAML sign-in
- I wish I could schedule posts in advance
- Add an option to sort by price
- 'Suggestion: let us pin chats to the top'
- Would love a way to export to PDF
- Allow custom colours for tags
- We need the ability to bulk edit items
spam:
- Congratulations! You have won a $1000 gift card. Click here to claim your prize
- Cheap viagra and pills online, no prescription
- Earn $5000 a week working from home, sign up now
- Hot singles in your area want to meet you
- FREE entry to our weekly draw, text WIN to 80082
- Buy followers and likes at the lowest price
- Dear friend, I have an inheritance of 10 million to transfer
- Limited offer!!! 90% off Rolex watches
